CREATE TABLE parse_problems (
    path VARCHAR NOT NULL,
    line INTEGER NOT NULL,
    description VARCHAR NOT NULL
);
