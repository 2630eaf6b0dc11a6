-- The columns are those of `sites`.
CREATE TABLE declared_sites (
    path VARCHAR NOT NULL,
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    owner VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,  -- setting, operation, table, migration, task, alert, or `unread` with the cause as its name
    category VARCHAR NOT NULL,
    operation VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    code VARCHAR NOT NULL,
    in_loop BOOLEAN NOT NULL,
    parts MAP(VARCHAR, VARCHAR[]) NOT NULL
);
