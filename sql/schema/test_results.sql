CREATE TABLE test_results (
    suite VARCHAR NOT NULL,
    name VARCHAR NOT NULL,  -- With its parameters
    outcome VARCHAR NOT NULL,  -- passed, failed, error or skipped
    seconds DOUBLE,
    message VARCHAR NOT NULL,
    path VARCHAR,
    entity VARCHAR,  -- The test function's id, if it was found
    report VARCHAR NOT NULL,  -- An id in `reports`
    evidence evidence_pointer[] NOT NULL,
    defeaters defeater[] NOT NULL  -- `file_changed`, once the file differs from the one that the report saw
);
