-- stage: infer
-- domain: relationships
-- description: Uses of a function other than calls: passed or read as a value, requested through its route, or nested
--   in another function. It omits line numbers, so moving code does not change it.
-- reads: resolutions, entities, route_clients, routes, framework_links
WITH functions AS (
    SELECT id, parent FROM entities WHERE complexity > 0
)
SELECT source, target FROM resolutions WHERE kind = 'value' AND target IN (SELECT id FROM functions)
UNION
SELECT client, unnest([handler] || runs) FROM route_clients JOIN routes USING (method, url, handler)
UNION
SELECT source, target FROM framework_links WHERE rule <> 'template_name'
UNION
SELECT parent, id FROM functions WHERE parent IN (SELECT id FROM functions)
