-- The last run of each step: the one table that depends on the clock and on earlier builds.
CREATE TABLE build_log (
    step VARCHAR NOT NULL,
    fingerprint VARCHAR NOT NULL,  -- Of its code, settings and inputs
    version VARCHAR NOT NULL,  -- Of its output
    row_count BIGINT NOT NULL,
    seconds DOUBLE NOT NULL,
    built_at TIMESTAMP NOT NULL,
    columns JSON NOT NULL,
    failed_checks JSON NOT NULL
);
