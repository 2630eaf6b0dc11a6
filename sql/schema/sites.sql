-- In `name` and `parts`, `${code}` stands for whatever is not literal text.
CREATE TABLE sites (
    path VARCHAR NOT NULL,
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    owner VARCHAR NOT NULL,  -- The id of the innermost entity around it, or of the one that it decorates
    kind VARCHAR NOT NULL,  -- io, log, setting, route, raise, ...: docs/reference/language-files.md lists them
    category VARCHAR NOT NULL,  -- For io: file, database, network, process or request. Otherwise mostly a framework
    operation VARCHAR NOT NULL,  -- For io: read or write. A log's level, a route's method
    name VARCHAR NOT NULL,  -- A setting's name, a log's message, a route's own path, a guard's condition
    code VARCHAR NOT NULL,  -- As written, on one line and cut short
    in_loop BOOLEAN NOT NULL,  -- For io, client, log and setting: within a loop of its own function
    parts MAP(VARCHAR, VARCHAR[]) NOT NULL  -- What else the pattern picked out
);
