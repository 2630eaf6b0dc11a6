-- The parts of the two tables, each with a key that covers its results and the files that they rest on.
WITH results AS (
    SELECT number, paths, path AS part FROM llm_results JOIN entities ON id = subject
    WHERE $of_entities AND llm_results.kind IN ('entity', 'opinion')
    UNION ALL
    SELECT number, paths, kind || ':' || subject FROM llm_results WHERE NOT $of_entities AND kind NOT IN ('entity', 'opinion')
)
SELECT part, list(number) FILTER (path = first_path), sum(hash(number, path, state))::VARCHAR
FROM (SELECT part, number, paths[1] AS first_path, unnest(paths) AS path FROM results)
LEFT JOIN (SELECT path, hash(text_hash, language, skipped) AS state FROM files) USING (path)
GROUP BY part
ORDER BY part
