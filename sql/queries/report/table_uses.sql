-- Who reads or writes each table, at which lines, and the surest way in which they do: by a query, by a field of an
-- object in memory, or by a shared field, which a base class has for several tables.
WITH used AS (
    SELECT * FROM (SELECT id AS stored, readers, writers, unnest(uses, recursive := true) FROM models)
    WHERE operation IN ('read', 'write') AND rule <> 'column_name'
),
declared AS (
    SELECT id AS target, {path: path, line: line} AS declaration FROM app_entities
),
ways AS (
    SELECT
        used.*,
        CASE
            WHEN rule <> 'field' THEN 1
            WHEN count(DISTINCT stored) OVER (PARTITION BY path, line, declaration) = 1 THEN 2
            ELSE 3
        END AS way
    FROM used JOIN declared USING (target)
),
users AS (
    SELECT source AS id, stored, operation, way, line
    FROM ways
    WHERE list_contains(if(operation = 'read', readers, writers), source)
    UNION ALL
    -- A handler with no name is no entity, so its route stands for it, and has the uses within its lines.
    SELECT routes.path || '::' || method || ' ' || url, stored, operation, way, ways.line
    FROM routes JOIN ways ON ways.path = routes.path AND ways.line BETWEEN routes.line AND end_line
    WHERE is_inline
)
SELECT
    id, stored, operation, ['query', 'field', 'shared field'][min(way)] AS way,
    list(DISTINCT line ORDER BY line)[:$most_lines] AS lines
FROM users
GROUP BY id, stored, operation
ORDER BY stored, operation, min(users.way), id
