-- stage: infer
-- domain: relationships
-- description: The edges that are made by a string or a convention: requests, links, routes to their handlers,
--   templates, tasks, signals, and the uses of tables, columns and settings. Each has a rule and a confidence.
-- reads: app_entities, routes, route_clients, entry_points, framework_links, models, setting_places,
--   framework_scores, entities
WITH served AS (
    SELECT *, path || '::' || method || ' ' || url AS id, method || ' ' || url AS title FROM routes
),
stored AS (
    SELECT unnest(uses, recursive := true) FROM models
),
found (path, source, kind, name, target, rule, line, confidence) AS (
    SELECT path, id, 'call', title, handler, 'route', line, precision
    FROM served LEFT JOIN (FROM framework_scores WHERE subject = 'routes') USING (framework)
    WHERE NOT is_inline
    UNION ALL
    SELECT path, id, 'call', title, unnest(runs), 'middleware', line, NULL FROM served
    UNION ALL
    SELECT path, path || '::' || name, 'call', name, id, 'route', line, NULL
    FROM (SELECT *, unnest(starts) AS id FROM entry_points WHERE kind = 'route' AND is_inline)
    SEMI JOIN (FROM entities WHERE complexity > 0) USING (id)
    UNION ALL
    -- A request leads to the route, and also straight to its handler, whose callers are its clients.
    SELECT client.path, client, 'call', title, unnest([id, handler]), if(only_links, 'link', 'request'), client.line, NULL
    FROM (SELECT *, bool_and(is_link) OVER (PARTITION BY client, method, url, handler) AS only_links FROM route_clients) AS client
    JOIN served USING (method, url, handler)
    UNION ALL
    SELECT path, source, 'call', NULL, target, rule, line, NULL FROM framework_links
    UNION ALL
    SELECT stored.path, source, if(kind = 'table' AND rule IN ('query', 'sql'), 'call', 'value'), operation, target, rule, stored.line, NULL
    FROM stored JOIN app_entities ON id = target
    UNION ALL
    SELECT place.path, owner, 'value', operation, id, 'setting', place.line, NULL
    FROM setting_places AS place JOIN app_entities USING (name)
    WHERE kind = 'setting' AND operation <> 'mention'
),
-- What uses a column or a setting also uses the field or constant that declares it.
twinned AS (
    FROM found
    UNION ALL
    SELECT found.* REPLACE ('value' AS kind, twin AS target)
    FROM found JOIN app_entities ON id = target
    WHERE twin IS NOT NULL AND rule <> 'field'
)
SELECT
    path, source, kind, target, rule, list(DISTINCT line ORDER BY line) AS lines,
    CASE
        WHEN rule = 'request' THEN if(ends_with(target, name), 'requests', format('requests {} of', name))
        WHEN rule = 'link' THEN if(ends_with(target, name), 'links to', format('links to {} of', name))
        WHEN rule = 'template' THEN 'renders' WHEN rule = 'task' THEN 'starts' WHEN rule = 'signal' THEN 'signals'
        WHEN rule IN ('route', 'middleware', 'hook') THEN 'runs'
        WHEN name IN ('read', 'write', 'migrate', 'define', 'override') THEN name || 's'
        ELSE 'uses'
    END AS verb,
    rule NOT IN ('template_name', 'column_name') AS confident,
    coalesce(min(confidence), absent('How often this rule is right is not measured.')) AS confidence
FROM twinned
WHERE source <> target
GROUP BY path, source, kind, name, target, rule
