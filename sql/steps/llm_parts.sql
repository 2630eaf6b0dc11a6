-- The parts of the two tables, each with a key that covers its results and the files that they rest on.
WITH results AS (
    SELECT
        number, paths,
        CASE WHEN $of_entities THEN (SELECT min(path) FROM entities WHERE id = subject) ELSE kind || ':' || subject END AS part
    FROM llm_results
    WHERE (kind IN ('entity', 'opinion')) = $of_entities
)
SELECT part, list(DISTINCT number), sum(hash(number, path, text_hash, language, skipped))::VARCHAR
FROM (SELECT part, number, unnest(paths) AS path FROM results WHERE part IS NOT NULL) LEFT JOIN files USING (path)
GROUP BY part
ORDER BY part
