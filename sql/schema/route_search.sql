CREATE TABLE route_search (
    method VARCHAR,  -- ANY where the route takes every method, or does not say
    url VARCHAR,  -- With its prefixes. `{name}` is a parameter, and `${code}` a part that is not known
    handler VARCHAR,  -- An id
    path VARCHAR,  -- Where the route is declared
    line INTEGER,
    end_line INTEGER,
    framework VARCHAR,
    is_inline BOOLEAN,  -- The handler has no name, or was not found: `handler` holds the declaration
    middleware VARCHAR[],
    guards VARCHAR[],  -- The middleware that appears to control access
    mounts STRUCT(path VARCHAR, line INTEGER)[],  -- Its routers, and where they are mounted
    name VARCHAR,  -- By which code asks for its URL, if it has one
    runs VARCHAR[],  -- The ids of its middleware
    problem VARCHAR  -- Why routes may be missing. Such a row is no route, and has at most a `path`
);
