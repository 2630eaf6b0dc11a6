-- What a file or a type defines: the public first, the central before the rest. A function's locals are left out.
SELECT id
FROM entities LEFT JOIN (SELECT id, rank FROM core_entities) USING (id)
WHERE parent = $id AND NOT EXISTS (FROM entities WHERE id = $id AND complexity > 0)
ORDER BY visibility <> 'public', rank NULLS LAST, kind IN ('variable', 'field', 'constant'), path, line, id
