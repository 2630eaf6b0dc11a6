-- What each part of a snapshot starts with. Tables go in `data`, and views and macros in `main`.
CREATE SCHEMA data;
CREATE SCHEMA build;

-- For the tables here that are replaced a file or a commit at a time: what each was built from, and what came out.
CREATE TABLE build.parts (
    name VARCHAR NOT NULL,
    part VARCHAR NOT NULL,
    key VARCHAR NOT NULL,
    row_count BIGINT NOT NULL,
    row_hashes HUGEINT NOT NULL
);
