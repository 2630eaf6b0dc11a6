-- stage: infer
-- domain: relationships
-- description: Ways to a function other than a call: it is passed or read as a value, serves a route that is requested,
--   or is defined inside another. It has no lines, so it stays the same when code only moves.
-- reads: resolutions, entities, route_clients
WITH functions AS (
    SELECT id, parent FROM entities WHERE complexity > 0
)
SELECT source, target FROM resolutions WHERE kind = 'value' AND target IN (SELECT id FROM functions)
UNION
SELECT client, handler FROM route_clients
UNION
SELECT parent, id FROM functions WHERE parent IN (SELECT id FROM functions)
