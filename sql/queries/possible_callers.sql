-- Reasons to think that an entity has more callers than the graph shows.
WITH places (reason, path, line) AS (
    SELECT 'unresolved', path, unnest(lines) FROM resolutions WHERE kind = 'call' AND rule = 'unresolved' AND name = $name
    UNION
    SELECT 'value', path, unnest(lines) FROM resolutions WHERE kind = 'value' AND target = $id AND $is_function
    UNION
    SELECT 'unparsed', path, min(line)
    FROM parse_problems JOIN contents USING (path)
    WHERE contains(text, $name)
    GROUP BY path
    UNION
    SELECT 'unread', path, 1
    FROM files JOIN contents USING (path)
    WHERE is_code AND depth <> 'resolved' AND regexp_matches(text, $call_pattern)
)
SELECT reason, count(*) AS places, list(path || ':' || line ORDER BY path, line)[:3] AS examples
FROM places
GROUP BY reason
ORDER BY reason
