CREATE TABLE work_items (
    kind VARCHAR NOT NULL,  -- issue or pull_request
    number BIGINT NOT NULL,
    title VARCHAR NOT NULL,
    state VARCHAR,  -- open, closed or merged
    body VARCHAR NOT NULL,
    author VARCHAR,  -- A login
    assignees VARCHAR[] NOT NULL,
    labels VARCHAR[] NOT NULL,
    milestone VARCHAR,
    url VARCHAR,
    created_at TIMESTAMP,  -- UTC
    closed_at TIMESTAMP,
    branch VARCHAR,  -- These four are a pull request's
    merge_commit VARCHAR,
    paths VARCHAR[] NOT NULL,
    closes BIGINT[] NOT NULL,
    report VARCHAR NOT NULL,  -- An id in `reports`
    evidence evidence_pointer[] NOT NULL,
    defeaters defeater[] NOT NULL  -- `file_changed`, once the file differs from the one that the report saw
);
