WITH served AS (
    SELECT *, path || '::' || method || ' ' || url AS id FROM routes
    QUALIFY row_number() OVER (PARTITION BY id ORDER BY line, end_line, handler) = 1
)
SELECT
    id, method, url, handler, is_inline, framework, middleware, guards, runs, mounts,
    spec, confidence, [each.description FOR each IN defeaters] AS doubts
FROM served
JOIN api ON api.kind = 'route' AND api.subject = handler AND api.name = method || ' ' || url
QUALIFY row_number() OVER (PARTITION BY id ORDER BY api.evidence) = 1
ORDER BY url, method, id
