SELECT name, id, path
FROM entities JOIN files USING (path)
WHERE name IN (SELECT unnest(string_split($names, ' '))) AND role <> 'test' AND kind NOT IN ('file', 'heading')
ORDER BY id
