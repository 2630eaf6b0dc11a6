-- All functions and types of the project's own source, the higher ranked first.
SELECT id
FROM entities SEMI JOIN (FROM file_roles WHERE is_source) USING (path) LEFT JOIN core_entities USING (id)
WHERE kind NOT IN ('file', 'field', 'prototype', 'variable', 'constant')
ORDER BY rank NULLS LAST, id
