CREATE TABLE route_clients (
    client VARCHAR NOT NULL,  -- The id of the entity that makes the request
    path VARCHAR NOT NULL,
    line INTEGER NOT NULL,
    method VARCHAR NOT NULL,  -- These three are the route's
    url VARCHAR NOT NULL,
    handler VARCHAR NOT NULL,
    handler_path VARCHAR NOT NULL,  -- The handler's file
    matched VARCHAR NOT NULL,  -- `path`, `name`, or `ending` where the client's base URL is not known
    is_link BOOLEAN NOT NULL  -- The URL is only written out, as in a link, a form or a redirect
);
