-- question: What does the code expose, and who uses it? HTTP routes, RPCs, programs, commands, types shared with
--   clients and public symbols, each with its handler, its declaration in an API schema and its clients in any
--   language.
-- column subject: The handler or symbol, or else the file that declares it
-- column kind: route, rpc, graphql, operation (only in a schema), program, command, shared type, export or symbol
-- column name: As a client calls it, such as `GET /users`
-- column clients: The code that requests it, or mirrors the type
-- column used_by: How many other source files use the symbol
-- column spec: Where an API schema declares it
-- main: kind, name, clients
-- domain: relationships
-- evidence: Routes and their mounts, requests in code, exports, manifests, OpenAPI, protobuf and GraphQL files
-- reads: routes, route_clients, shared_types, entry_points, declared_sites, sites, entities, resolutions, file_roles,
--   cross_file_uses, programs, framework_scores
-- gaps: declared, framework, wiring, language, patterns, parsing
-- order: is_aside(subject),
--   list_position(['route', 'rpc', 'graphql', 'operation', 'program', 'command', 'shared type', 'export', 'symbol'], kind),
--   used_by DESC, regexp_replace(name, '^[A-Z]+ ', ''), name
WITH operations AS (
    SELECT *, regexp_replace(rtrim(name, '/'), '\{[^}]*\}', '{}', 'g') AS whole,
        regexp_replace(rtrim(parts['relative'][1], '/'), '\{[^}]*\}', '{}', 'g') AS relative
    FROM declared_sites
    WHERE kind = 'operation'
),
specified AS (
    SELECT method, url, operations.path, operations.line
    FROM routes JOIN (SELECT *, unnest([whole, relative]) AS shape FROM operations WHERE category = 'openapi') AS operations
        ON shape = regexp_replace(rtrim(url, '/'), '\{[^}]*\}', '{}', 'g') AND method IN (operation, 'ANY')
),
requests AS (
    SELECT method, url, handler, list(client ORDER BY is_test, client) AS clients, bool_or(is_guess) AS is_guess
    FROM (
        SELECT method, url, handler, client, role = 'test' AS is_test, bool_and(matched = 'ending') AS is_guess
        FROM route_clients JOIN file_roles USING (path)
        GROUP BY ALL
    )
    GROUP BY ALL
),
served AS (
    SELECT
        handler AS subject, 'route' AS kind, method || ' ' || url AS name, clients, spec,
        [span(path, line, end_line)] || [span(mount.path, mount.line, mount.line) FOR mount IN mounts] AS evidence,
        coalesce(precision, by_pattern()) AS confidence,
        defeater_if(contains(url, '${'), 'coverage_gap', 'medium', handler, 'Part of the path is computed at run time.')
        || defeater_if(is_guess, 'coverage_gap', 'low', handler, 'A client was matched by the end of the path alone.')
        || defeater_if(
            spec IS NULL AND EXISTS (SELECT 1 FROM specified), 'contradiction', 'low', handler,
            'It is missing from the OpenAPI document.'
        ) AS defeaters
    FROM routes
    LEFT JOIN (SELECT framework, precision FROM framework_scores WHERE subject = 'routes') USING (framework)
    LEFT JOIN requests USING (method, url, handler)
    LEFT JOIN (SELECT method, url, min(path || ':' || line) AS spec FROM specified GROUP BY ALL) USING (method, url)
),
unserved AS (
    SELECT
        path AS subject, 'operation' AS kind, operation || ' ' || name AS name, path || ':' || line AS spec,
        [span(path, line, line)] AS evidence, deterministic() AS confidence,
        defeater_if(EXISTS (SELECT 1 FROM specified), 'contradiction', 'medium', path, 'No route for it was found.') AS defeaters
    FROM operations ANTI JOIN specified USING (path, line)
    WHERE category = 'openapi'
),
procedures AS (
    SELECT *, lower(replace(name, '_', '')) AS key FROM operations WHERE category <> 'openapi'
),
-- A servicer or resolver is known by its name, and by that of its class or file.
implemented AS (
    SELECT procedure.path, procedure.line, procedure.name, min(id) AS handler
    FROM procedures AS procedure
    JOIN entities ON key = regexp_replace(lower(replace(entities.name, '_', '')), '^resolve', '') AND complexity > 0
    JOIN file_roles ON file_roles.path = entities.path AND is_source
    WHERE NOT contains(lower(parent), 'client') AND if(
        category = 'graphql', regexp_matches(id, 'resolver|query|mutation|subscription', 'i'),
        entities.kind = 'method' AND (
            contains(lower(parent), lower(procedure.operation)) OR regexp_matches(split_part(parent, '::', 2), 'serv|handler', 'i')
        )
    )
    GROUP BY ALL
),
stub_calls AS (
    SELECT key, list(DISTINCT source ORDER BY source) AS clients
    FROM (SELECT *, lower(split_part(name, '.', -1)) AS key FROM resolutions)
    WHERE kind = 'call' AND key IN (SELECT key FROM procedures WHERE category = 'protobuf')
        AND (
            target IS NULL OR rule IN ('name_on_result', 'unique_name', 'shared_name')
            OR split_part(target, '::', 1) IN (SELECT path FROM file_roles WHERE role = 'generated')
        )
        AND path IN (
            SELECT path FROM resolutions JOIN file_roles USING (path)
            WHERE kind = 'module' AND role <> 'generated' AND regexp_matches(name, 'grpc|proto|pb2?\b', 'i')
        )
    GROUP BY ALL
),
remote AS (
    SELECT
        coalesce(handler, path) AS subject, if(category = 'graphql', 'graphql', 'rpc') AS kind,
        format('{}.{} {}', operation, name, parts['signature'][1]) AS name, if(category = 'protobuf', clients, NULL) AS clients,
        path || ':' || line AS spec, [span(path, line, line)] AS evidence, by_pattern() AS confidence,
        defeater_if(handler IS NULL, 'coverage_gap', 'low', path, 'No handler for it was found.') AS defeaters
    FROM procedures LEFT JOIN implemented USING (path, line, name) LEFT JOIN stub_calls USING (key)
),
commands AS (
    SELECT entity AS subject, kind, name, [span(path, line, end_line)] AS evidence, by_pattern() AS confidence
    FROM entry_points
    WHERE kind = 'command'
    UNION ALL
    SELECT path, 'program', name, evidence, deterministic() FROM programs
),
mirrored AS (
    SELECT
        model AS subject, 'shared type' AS kind, split_part(model, '::', 2) AS name, list(client ORDER BY client) AS clients,
        list(span(path, line, line) ORDER BY client) || [whole_file(model_path)] AS evidence, by_pattern() AS confidence,
        flatten(list(
            defeater_if(len(missing) > 0, 'contradiction', 'medium', client, 'The model lacks ' || array_to_string(missing, ', '))
            ORDER BY client
        )) AS defeaters
    FROM shared_types
    GROUP BY model, model_path
),
uses AS (
    SELECT
        target AS id, count(DISTINCT path) AS used_by,
        bool_or(kind IN ('import', 'export') AND regexp_matches(path, '(^|/)(__init__\.py|index\.[cm]?[jt]s|lib\.rs)$')
            AND (kind = 'export' OR ends_with(path, '.py'))) AS is_passed_on
    FROM cross_file_uses
    WHERE path IN (SELECT path FROM file_roles WHERE is_source)
        AND kind NOT IN ('module', 'overrides') AND coalesce(rule, '') NOT IN ('shared_name', 'unique_name', 'ambiguous')
    GROUP BY target
),
listed AS (
    SELECT path, flatten(list(parts['names'] ORDER BY line)) AS names FROM sites WHERE kind = 'exports' GROUP BY path
),
symbols AS (
    SELECT
        id AS subject, if(is_passed_on OR list_contains(names, name), 'export', 'symbol') AS kind, name,
        coalesce(used_by, 0) AS used_by, [span(path, line, end_line)] AS evidence, deterministic() AS confidence
    FROM entities JOIN file_roles USING (path) LEFT JOIN uses USING (id) LEFT JOIN listed USING (path)
    WHERE is_source AND visibility = 'public' AND entities.kind NOT IN ('namespace', 'method', 'field')
        AND (parent = path OR parent IN (SELECT id FROM entities WHERE kind = 'namespace'))
        AND NOT regexp_matches(id, '#\d+$|::__\w+__$') AND (entities.kind <> 'variable' OR used_by > 0)
        AND (is_passed_on OR coalesce(list_contains(names, name), NOT regexp_matches(path, '(^|/)(_[^_]|internal/)')))
        AND id NOT IN (SELECT entity FROM entry_points UNION ALL SELECT model FROM shared_types)
)
SELECT
    subject, kind, name, coalesce(clients, []) AS clients, used_by, spec, evidence, confidence,
    coalesce(defeaters, no_defeaters()) AS defeaters
FROM (
    FROM served UNION ALL BY NAME FROM unserved UNION ALL BY NAME FROM remote UNION ALL BY NAME FROM commands
    UNION ALL BY NAME FROM mirrored UNION ALL BY NAME FROM symbols
)
