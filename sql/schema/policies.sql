CREATE TABLE policies (
    number INTEGER NOT NULL,  -- Its place in librarian.toml, from 1
    name VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    paths VARCHAR[] NOT NULL,  -- The files that it governs
    targets VARCHAR[] NOT NULL,  -- The files that they may not use
    words VARCHAR[] NOT NULL,  -- By its kind: forbidden packages, allowed licences, or personal fields
    unmatched VARCHAR[] NOT NULL  -- Its patterns that match no file
);
