SELECT path, entity_id, terms
FROM librarian_understanding
WHERE path IN (SELECT unnest($paths::JSON::VARCHAR[]))
ORDER BY entity_id
