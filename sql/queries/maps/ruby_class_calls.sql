-- The calls of some names in the body of a class or module, resolved or not.
SELECT DISTINCT resolutions.path, source, resolutions.name, unnest(lines)
FROM resolutions JOIN entities ON id = source
WHERE entities.kind IN ('class', 'module') AND language = 'ruby' AND resolutions.name IN (SELECT unnest($names::VARCHAR[]))
ORDER BY ALL
