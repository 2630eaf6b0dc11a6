CREATE TABLE setting_places (
    name VARCHAR NOT NULL,
    category VARCHAR NOT NULL,  -- environment or key; the same on each row of a name
    operation VARCHAR NOT NULL,  -- define, read, override or mention
    path VARCHAR NOT NULL,
    line INTEGER NOT NULL,
    owner VARCHAR NOT NULL,  -- The id of the enclosing entity, or the file
    value VARCHAR  -- The default that is given here. REDACTED if it is a secret, and NULL if it may be one
);
