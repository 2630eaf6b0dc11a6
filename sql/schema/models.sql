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
    writers VARCHAR[] NOT NULL,
    id VARCHAR NOT NULL,  -- `PATH::table:NAME`
    end_line INTEGER NOT NULL,
    -- A column's id is its table's, then `.COLUMN`. `field` is its name in code, and `declaration` the code of its line.
    column_entities STRUCT(id VARCHAR, name VARCHAR, field VARCHAR, path VARCHAR, line INTEGER, declaration VARCHAR)[] NOT NULL,
    -- The target is the table or a column. Operations: read, write, use, migrate. Rules: query, sql, field, column_name (a guess)
    uses STRUCT(path VARCHAR, line INTEGER, source VARCHAR, target VARCHAR, operation VARCHAR, rule VARCHAR)[] NOT NULL,
    model_name VARCHAR  -- Its name in code, also where no class has it
);
