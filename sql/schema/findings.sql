CREATE TABLE findings (
    tool VARCHAR NOT NULL,
    rule VARCHAR NOT NULL,
    level VARCHAR NOT NULL,  -- error, warning, note or none
    message VARCHAR NOT NULL,
    is_security BOOLEAN NOT NULL,  -- By the rule's tags or security severity
    security_severity DOUBLE,  -- 0 to 10
    path VARCHAR,  -- NULL if it has no place in the tree
    line INTEGER,
    end_line INTEGER,
    report VARCHAR NOT NULL,  -- An id in `reports`
    evidence evidence_pointer[] NOT NULL,
    defeaters defeater[] NOT NULL  -- `file_changed`, once the file differs from the one that the report saw
);
