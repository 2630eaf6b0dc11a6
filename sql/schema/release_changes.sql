CREATE TABLE release_changes (
    path VARCHAR NOT NULL,  -- Each file that differs between the last release and HEAD. A deleted one has its old path
    status VARCHAR NOT NULL,  -- Git's letter: A, M, D, R or T. One row with X says that the trees cannot be compared
    old_path VARCHAR,
    -- What it made public in the release, if any of that may be gone. NULL if the old version could not be read
    public_then STRUCT(key VARCHAR, name VARCHAR)[]
);
