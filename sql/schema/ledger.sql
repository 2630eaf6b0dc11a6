CREATE TABLE ledger (
    number BIGINT NOT NULL,
    id VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    subject VARCHAR NOT NULL,
    body VARCHAR NOT NULL,  -- JSON
    recorded_at TIMESTAMP NOT NULL  -- UTC
);
