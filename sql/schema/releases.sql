CREATE TABLE releases (
    name VARCHAR NOT NULL,  -- The tag
    commit VARCHAR NOT NULL,
    position INTEGER NOT NULL,  -- Of its commit, as in `commit_facts`. The latest release has the highest
    released_at TIMESTAMP NOT NULL,  -- When that commit was made
    is_prerelease BOOLEAN NOT NULL,
    commits VARCHAR[] NOT NULL  -- Those that it shipped first. A prerelease has only those that no final version has
);
