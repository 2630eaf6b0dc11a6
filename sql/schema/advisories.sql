CREATE TABLE advisories (
    id VARCHAR NOT NULL,
    aliases VARCHAR[] NOT NULL,
    ecosystem VARCHAR NOT NULL,
    package VARCHAR NOT NULL,
    version VARCHAR NOT NULL,
    summary VARCHAR NOT NULL,
    severity VARCHAR,  -- low, medium, high or critical
    fixed_in VARCHAR[] NOT NULL,
    path VARCHAR,  -- The lock file or manifest
    report VARCHAR NOT NULL,  -- An id in `reports`
    evidence evidence_pointer[] NOT NULL,
    defeaters defeater[] NOT NULL  -- `file_changed`, once the file differs from the one that the report saw
);
