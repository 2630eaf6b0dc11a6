CREATE TABLE records (
    path VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,  -- decision, design, changelog, task or instructions
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    title VARCHAR,  -- The heading above it. For a changelog entry, the version
    status VARCHAR,
    successor VARCHAR,  -- What supersedes a decision, as written
    text VARCHAR NOT NULL,
    mentions VARCHAR[] NOT NULL,  -- Names and paths. For instructions, the folder or patterns that they govern
    issue INTEGER  -- The first `#number` in it
);
