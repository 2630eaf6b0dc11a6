CREATE TABLE branches (
    name VARCHAR NOT NULL,
    tip VARCHAR NOT NULL,
    worktree VARCHAR,  -- The other folder in which it is checked out
    is_here BOOLEAN NOT NULL,
    -- active, idle, landed (by a squash or rebase), unread (beyond a limit), or unreadable (git cannot list the refs)
    state VARCHAR NOT NULL,
    commits INTEGER,  -- That the default branch lacks
    last_at TIMESTAMP,
    authors VARCHAR[] NOT NULL,
    files STRUCT(path VARCHAR, commits VARCHAR[])[] NOT NULL,
    summary VARCHAR  -- The subject of its latest commit, or git's error
);
