CREATE TABLE coverage_lines (
    path VARCHAR NOT NULL,
    line INTEGER NOT NULL,  -- One row for each line that a report could measure
    is_covered BOOLEAN NOT NULL,
    tests VARCHAR[] NOT NULL,  -- Those that ran it, as `path::Class.name`, if the report has contexts
    report VARCHAR NOT NULL,  -- An id in `reports`: the first that covers the line
    is_stale BOOLEAN NOT NULL  -- The file differs from the one that was measured
);
