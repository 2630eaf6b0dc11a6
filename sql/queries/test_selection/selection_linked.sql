SELECT changed, list(DISTINCT id ORDER BY id)
FROM (
    SELECT unnest([id, path]) AS changed, id FROM app_entities
    UNION ALL
    SELECT target, target FROM app_edges WHERE rule = 'template'
)
GROUP BY changed
