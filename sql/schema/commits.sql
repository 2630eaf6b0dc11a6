CREATE TABLE commits (
    id VARCHAR NOT NULL,
    parents VARCHAR[] NOT NULL,
    author_name VARCHAR NOT NULL,  -- As recorded, without .mailmap
    author_email VARCHAR NOT NULL,
    authored_at TIMESTAMP NOT NULL,  -- UTC
    committed_at TIMESTAMP NOT NULL,
    subject VARCHAR NOT NULL,
    body VARCHAR NOT NULL,
    -- Empty for merges, and at a shallow clone's boundary. The status is git's: A, M, D, R or T.
    -- is_edit is false where only the name or the mode changed
    changes STRUCT(status VARCHAR, path VARCHAR, old_path VARCHAR, is_edit BOOLEAN)[] NOT NULL,
    unread VARCHAR[] NOT NULL,  -- The objects that it needs and git cannot read. Its own id, if its changes are unknown
    -- What its message says, read once. `commit_facts` puts this together with the rest of history
    parsed STRUCT(
        coauthors STRUCT(name VARCHAR, email VARCHAR)[], is_mechanical BOOLEAN, is_fix BOOLEAN, reverts VARCHAR,
        reason VARCHAR, issues STRUCT(number INTEGER, closes BOOLEAN)[], pull_request INTEGER
    ) NOT NULL
);
