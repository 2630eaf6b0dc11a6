SELECT name, id, path
FROM entities JOIN files USING (path)
WHERE role = 'test' AND kind IN ('function', 'method', 'test')
ORDER BY id
