CREATE TABLE impact_pairs (
    path VARCHAR NOT NULL,
    other_path VARCHAR NOT NULL,
    chance DOUBLE NOT NULL,  -- That the other changes too, given that a change to `path` spreads to other code
    shared_names VARCHAR[] NOT NULL,  -- The rarest
    is_namesake BOOLEAN NOT NULL  -- As a file and its test are
);
