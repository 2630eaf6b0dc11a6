-- One row.
CREATE TABLE impact_model (
    is_own BOOLEAN NOT NULL,  -- False where history is too short, and the shipped prior is used as it is
    commits INTEGER NOT NULL,
    dataset VARCHAR NOT NULL,
    weights DOUBLE[] NOT NULL  -- The correction to the prior: all zero unless `is_own`
);
