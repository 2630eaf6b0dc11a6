CREATE TABLE head (
    commit VARCHAR,
    is_repository BOOLEAN NOT NULL,
    boundary VARCHAR[] NOT NULL,  -- The commits at which a shallow clone is cut off
    is_partial BOOLEAN NOT NULL,  -- Old versions of files were left on the server
    is_treeless BOOLEAN NOT NULL  -- So were old versions of folders, and no commit has changes
);
