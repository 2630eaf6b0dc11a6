WITH served AS (
    SELECT *, path || '::' || method || ' ' || url AS id FROM routes
    QUALIFY row_number() OVER (PARTITION BY id ORDER BY line, end_line, handler) = 1
),
-- A handler with no name is no entity, so its own queries are known only by their lines.
inline_queries AS (
    SELECT id, list(DISTINCT {"table": stored, operation: operation} ORDER BY {"table": stored, operation: operation}) AS queries
    FROM served JOIN (SELECT id AS stored, unnest(uses, recursive := true) FROM models) AS used USING (path)
    WHERE is_inline AND used.line BETWEEN served.line AND end_line AND operation IN ('read', 'write') AND rule <> 'column_name'
    GROUP BY id
)
SELECT
    id, method, url, handler, is_inline, framework, middleware, guards, runs, mounts, coalesce(queries, []) AS queries,
    spec, confidence, [each.description FOR each IN defeaters] AS doubts
FROM served
LEFT JOIN inline_queries USING (id)
JOIN api ON api.kind = 'route' AND api.subject = handler AND api.name = method || ' ' || url
QUALIFY row_number() OVER (PARTITION BY id ORDER BY api.evidence) = 1
ORDER BY url, method, id
