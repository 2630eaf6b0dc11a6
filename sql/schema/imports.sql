CREATE TABLE imports (
    path VARCHAR NOT NULL,
    line INTEGER NOT NULL,
    module VARCHAR NOT NULL,
    name VARCHAR,  -- NULL for the module itself, * for all that it exports
    alias VARCHAR
);
