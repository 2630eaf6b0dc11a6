CREATE TABLE reports (
    id VARCHAR NOT NULL,
    name VARCHAR NOT NULL,  -- Its path in the repository, or else its file name
    kind VARCHAR,  -- coverage_lines, test_results, findings, advisories, spans, profile_frames or work_items
    format VARCHAR,
    commit VARCHAR,
    records BIGINT NOT NULL,
    scopes VARCHAR[] NOT NULL,  -- The files, suites, tools, services or items on which no later report replaces it
    unmatched VARCHAR[] NOT NULL,  -- Its paths that matched no file
    changed VARCHAR[] NOT NULL,  -- Its files that now differ. For test results and findings, any code file
    problem VARCHAR  -- Why a report named in librarian.toml could not be read. It then has no kind
);
