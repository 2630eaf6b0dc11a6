CREATE TABLE code_owners (
    path VARCHAR,  -- NULL for a line that is skipped
    owners VARCHAR[] NOT NULL,
    source VARCHAR NOT NULL,  -- The CODEOWNERS file
    line INTEGER NOT NULL,
    problem VARCHAR  -- Why the line is skipped
);
