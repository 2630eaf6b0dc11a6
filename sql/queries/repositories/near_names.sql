SELECT candidate
FROM (SELECT DISTINCT CASE WHEN $paths THEN path ELSE name END AS candidate FROM graph_entities)
ORDER BY jaro_winkler_similarity(lower(candidate), lower($wanted)) DESC, candidate
LIMIT 50
