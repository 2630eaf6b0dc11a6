SELECT DISTINCT $id AS subject, guards, middleware
FROM routes
WHERE path || '::' || method || ' ' || url = $id
ORDER BY ALL
