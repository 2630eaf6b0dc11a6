CREATE TABLE notes (
    id VARCHAR NOT NULL,  -- In the ledger
    subject VARCHAR NOT NULL,
    statement VARCHAR NOT NULL,
    origin VARCHAR NOT NULL,
    status VARCHAR NOT NULL,  -- supported, or unverified once anything that it cites has changed
    evidence evidence_pointer[] NOT NULL,  -- Where the cited lines are now
    confidence confidence_value NOT NULL,
    defeaters defeater[] NOT NULL
);
