CREATE TABLE guide_passages (
    path VARCHAR NOT NULL,
    number INTEGER NOT NULL,  -- Within its guide, from 1
    line INTEGER NOT NULL,
    text VARCHAR NOT NULL
);
