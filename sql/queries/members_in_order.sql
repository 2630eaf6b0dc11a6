-- What a file or a type defines: the public first, and functions before fields. A function's locals are left out.
SELECT id
FROM entities
WHERE parent = $id AND NOT EXISTS (FROM entities WHERE id = $id AND complexity > 0)
ORDER BY visibility <> 'public', kind IN ('variable', 'field', 'constant'), path, line, id
