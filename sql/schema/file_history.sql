CREATE TABLE file_history (
    commit VARCHAR NOT NULL,
    path VARCHAR NOT NULL,  -- At HEAD
    path_then VARCHAR NOT NULL,
    status VARCHAR NOT NULL,  -- Git's letter: A, M, R or T
    is_edit BOOLEAN NOT NULL,  -- False where only the name or the mode changed
    position INTEGER NOT NULL,  -- This and the rest describe the commit, as in `commit_facts`
    person VARCHAR NOT NULL,
    authored_at TIMESTAMP NOT NULL,
    age_days INTEGER NOT NULL,  -- Counted back from the head commit, not from today
    files INTEGER NOT NULL,
    is_bulk BOOLEAN NOT NULL,
    is_bot BOOLEAN NOT NULL,
    is_fix BOOLEAN NOT NULL
);
