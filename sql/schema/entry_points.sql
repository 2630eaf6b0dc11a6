CREATE TABLE entry_points (
    kind VARCHAR NOT NULL,  -- route, command, main, worker, scheduled or thread
    name VARCHAR NOT NULL,
    entity VARCHAR NOT NULL,  -- The id of what runs. If that is inline, of what holds it
    path VARCHAR NOT NULL,  -- Where it is declared
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    is_inline BOOLEAN NOT NULL,
    starts VARCHAR[] NOT NULL,  -- The entity, or else what the inline code uses
    code VARCHAR NOT NULL
);
