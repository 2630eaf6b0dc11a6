SELECT id, name, kind, path, parent, start_line, line, end_line, complexity > 0
FROM entities JOIN files USING (path)
WHERE is_code
ORDER BY path, line, id
