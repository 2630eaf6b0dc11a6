-- Reasons to think that an entity has more callers than the graph shows.
-- Materialized, or the search for the name would be moved into the scan, and read every text.
WITH unsure_texts AS MATERIALIZED (
    SELECT reason, path, line, text
    FROM (
        SELECT 'unparsed' AS reason, path, min(line) AS line FROM parse_problems GROUP BY path
        UNION ALL
        SELECT 'unread', path, 1 FROM files WHERE is_code AND depth <> 'resolved'
    )
    JOIN contents USING (path)
),
places (reason, path, line) AS (
    SELECT 'unresolved', path, unnest(lines) FROM resolutions WHERE kind = 'call' AND rule = 'unresolved' AND name = $name
    UNION
    SELECT 'value', path, unnest(lines) FROM resolutions WHERE kind = 'value' AND target = $id AND $is_function
    UNION
    SELECT reason, path, line FROM unsure_texts
    WHERE contains(text, $name) AND (reason = 'unparsed' OR regexp_matches(text, $call_pattern))
)
SELECT reason, count(*) AS places, list(path || ':' || line ORDER BY path, line)[:3] AS examples
FROM places
GROUP BY reason
ORDER BY reason
