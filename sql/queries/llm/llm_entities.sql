SELECT id, name, kind, path, start_line, line, end_line, complexity
FROM entities
WHERE path IN (SELECT unnest($paths::VARCHAR[]))
ORDER BY id
