CREATE TABLE routes (
    method VARCHAR NOT NULL,  -- ANY where the route takes every method, or does not say
    url VARCHAR NOT NULL,  -- With its prefixes. `{name}` is a parameter, and `${code}` a part that is not known
    handler VARCHAR NOT NULL,  -- An id
    path VARCHAR NOT NULL,  -- Where the route is declared
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    framework VARCHAR NOT NULL,
    is_inline BOOLEAN NOT NULL,  -- The handler has no name, or was not found: `handler` holds the declaration
    middleware VARCHAR[] NOT NULL,
    guards VARCHAR[] NOT NULL,  -- The middleware that appears to control access
    mounts STRUCT(path VARCHAR, line INTEGER)[] NOT NULL,  -- Its routers, and where they are mounted
    name VARCHAR NOT NULL,  -- By which code asks for its URL, if it has one
    runs VARCHAR[] NOT NULL  -- The ids of its middleware
);
