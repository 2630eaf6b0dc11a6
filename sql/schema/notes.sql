CREATE TABLE notes (
    id VARCHAR NOT NULL,  -- In the ledger
    subject VARCHAR NOT NULL,
    statement VARCHAR NOT NULL,  -- After its correction, if it has one
    origin VARCHAR NOT NULL,
    status VARCHAR NOT NULL,  -- supported; unverified once anything that it cites has changed; or corrected
    evidence evidence_pointer[] NOT NULL,  -- Where the cited lines are now
    confidence confidence_value NOT NULL,
    defeaters defeater[] NOT NULL,
    correction VARCHAR
);
