SELECT DISTINCT $id AS subject, if(len(guards) > 0, guards, ['none found']) AS guards, middleware
FROM routes
WHERE path || '::' || method || ' ' || url = $id
ORDER BY ALL
