-- stage: infer
-- domain: relationships
-- description: Uses of a function other than calls: passed or read as a value, requested through its route, or nested
--   in another function. It omits line numbers, so moving code does not change it.
-- reads: resolutions, entities, route_clients
WITH functions AS (
    SELECT id, parent FROM entities WHERE complexity > 0
)
SELECT source, target FROM resolutions WHERE kind = 'value' AND target IN (SELECT id FROM functions)
UNION
SELECT client, handler FROM route_clients
UNION
SELECT parent, id FROM functions WHERE parent IN (SELECT id FROM functions)
