SELECT count(DISTINCT regexp_replace(id, '#\d+$', ''))
FROM entities JOIN file_roles USING (path)
WHERE name = $name AND is_source
