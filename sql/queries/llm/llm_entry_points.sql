-- The product's entry points, those that call most first.
SELECT entity
FROM entry_points JOIN file_roles USING (path) JOIN component_files USING (path) JOIN component_summaries ON id = component
WHERE is_source AND is_product AND kind <> 'thread'
GROUP BY entity
ORDER BY (SELECT count(*) FROM call_edges WHERE source = entity AND confident) DESC, entity
LIMIT $most
