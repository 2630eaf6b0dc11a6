-- The lowest measured recall among the frameworks behind a map. NULL if one is not measured, or there is none.
WITH used (subject, framework) AS (
    SELECT DISTINCT 'routes', framework FROM routes WHERE $map = 'api'
    UNION
    SELECT 'tables', framework FROM models WHERE $map = 'data_model'
    UNION
    SELECT if($map = 'configuration', 'settings', 'tested'), mode(language ORDER BY language)
    FROM files
    WHERE $map IN ('configuration', 'test_coverage') AND is_code AND role = 'source'
    HAVING count(*) > 0
)
SELECT if(count(coalesce(recall.value, recall.low)) = count(*), min(coalesce(recall.value, recall.low)), NULL)
FROM used LEFT JOIN framework_scores USING (subject, framework)
