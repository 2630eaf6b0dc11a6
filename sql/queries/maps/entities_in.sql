SELECT id, name, kind, path, line, end_line, parent, signature
FROM entities
WHERE path IN (SELECT unnest($paths::VARCHAR[]))
ORDER BY path, line, id
