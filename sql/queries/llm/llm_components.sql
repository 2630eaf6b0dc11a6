-- The components that have source, the most important first.
SELECT
    id, is_product, paths,
    (SELECT list(path) FROM component_files JOIN file_roles USING (path) WHERE component = components.id AND is_source) AS sources,
    coalesce((SELECT list(id ORDER BY id) FROM core_entities WHERE component = components.id AND is_core), []) AS core
FROM components JOIN component_summaries USING (id)
WHERE components.source_files > 0
ORDER BY rank
