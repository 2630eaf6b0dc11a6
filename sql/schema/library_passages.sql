CREATE TABLE library_passages (
    entry VARCHAR NOT NULL,
    location VARCHAR,
    number INTEGER NOT NULL,  -- From 1. An entry that cannot be read has one row, numbered 0, whose text says why
    text VARCHAR NOT NULL,
    section VARCHAR,
    page INTEGER,
    line INTEGER,
    end_line INTEGER,
    terms VARCHAR[] NOT NULL,
    text_hash VARCHAR
);
