CREATE TABLE entities (
    id VARCHAR NOT NULL,  -- A file's path, or `path::Qualified.name`
    name VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    path VARCHAR NOT NULL,
    line INTEGER NOT NULL,  -- Of its name
    end_line INTEGER NOT NULL,
    start_line INTEGER NOT NULL,  -- With decorators and the doc comment
    parent VARCHAR,  -- An id. NULL for a file
    signature VARCHAR NOT NULL,
    doc VARCHAR NOT NULL,
    visibility VARCHAR NOT NULL,
    complexity INTEGER NOT NULL,  -- Cyclomatic, for functions
    language VARCHAR NOT NULL,
    parser VARCHAR NOT NULL
);
