CREATE TABLE head (
    commit VARCHAR,
    is_repository BOOLEAN NOT NULL,
    boundary VARCHAR[] NOT NULL,  -- The commits at which a shallow clone is cut off
    is_partial BOOLEAN NOT NULL,  -- Some old object is missing or damaged
    is_treeless BOOLEAN NOT NULL,  -- Old folders or commits are among those, so not every commit's changes are known
    is_filtered BOOLEAN NOT NULL  -- It was cloned with --filter, which is the usual cause
);
