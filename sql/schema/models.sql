CREATE TABLE models (
    name VARCHAR NOT NULL,  -- The table's: as declared, or by its framework's convention
    model VARCHAR,  -- The id of its class
    framework VARCHAR NOT NULL,
    path VARCHAR NOT NULL,
    line INTEGER NOT NULL,
    columns VARCHAR[] NOT NULL,
    primary_key VARCHAR[] NOT NULL,
    foreign_keys VARCHAR[] NOT NULL,  -- `column -> table`
    schemas STRUCT(path VARCHAR, line INTEGER)[] NOT NULL,  -- Files that create it, other than migrations
    migrations STRUCT(path VARCHAR, line INTEGER)[] NOT NULL,
    readers VARCHAR[] NOT NULL,  -- Ids
    writers VARCHAR[] NOT NULL
);
