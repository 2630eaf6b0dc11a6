SELECT id AS subject, component, nullif(parent, path) AS parent, nullif(complexity, 0) AS complexity, nesting
FROM entities
LEFT JOIN component_files USING (path)
LEFT JOIN (SELECT id, nesting FROM function_bodies WHERE path = $path) USING (id)
WHERE id = $id
