-- A model's summary of an entity is searched as part of its first chunk.
SELECT start_line || ':' || chunks.path AS key, chunks.path, name_terms, concat_ws(' ', chunks.terms, said.terms) AS terms
FROM chunks LEFT JOIN librarian_understanding AS said ON entity_id = if(name_terms <> '', entity, NULL)
WHERE chunks.path IN (SELECT unnest($paths::VARCHAR[]))
ORDER BY chunks.path, start_line
