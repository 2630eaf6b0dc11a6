CREATE TABLE comments (
    path VARCHAR NOT NULL,
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    kind VARCHAR NOT NULL,  -- todo or why
    marker VARCHAR,  -- TODO, FIXME, XXX or HACK
    assignee VARCHAR,  -- From `TODO(name)`
    issue INTEGER,  -- The first `#number` in it
    text VARCHAR NOT NULL
);
