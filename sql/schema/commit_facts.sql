CREATE TABLE commit_facts (
    commit VARCHAR NOT NULL,
    position INTEGER NOT NULL,  -- From 0 for the oldest. A parent comes before its children, and HEAD is last
    person VARCHAR NOT NULL,  -- An id in `people`
    coauthors VARCHAR[] NOT NULL,
    files INTEGER NOT NULL,
    is_bulk BOOLEAN NOT NULL,  -- Very large, a reformatting, or listed in .git-blame-ignore-revs
    is_bot BOOLEAN NOT NULL,  -- Its author and co-authors are all bots
    is_fix BOOLEAN NOT NULL,  -- By its subject
    reverts VARCHAR,  -- A commit id, which may be abbreviated
    reason VARCHAR,  -- The paragraph of its body that says why
    issues STRUCT(number INTEGER, closes BOOLEAN)[] NOT NULL,
    pull_request INTEGER  -- The one whose merge or squash first brought it in
);
