-- stage: infer
-- domain: relationships
-- description: How many of each file's calls are resolved, lead outside the repository, or are neither. A call is a name
--   on a line. `known_rows` and `all_rows` count rows of `resolutions` instead.
-- reads: resolutions, call_rules, file_roles
-- per_file: path from resolutions, file_roles
WITH judged AS MATERIALIZED (
    SELECT path, name, lines, coalesce(confident, false) AS is_resolved, rule = 'outside' AS is_outside
    FROM resolutions
    JOIN (SELECT path, written_in AS language FROM file_roles) USING (path)
    LEFT JOIN (SELECT language, rule, confident FROM call_rules) USING (language, rule)
    WHERE kind = 'call'
),
by_line AS (
    SELECT
        path,
        count(*) FILTER (is_resolved) AS resolved_calls,
        count(*) FILTER (is_outside AND NOT is_resolved) AS outside_calls,
        count(*) FILTER (NOT is_outside AND NOT is_resolved) AS unresolved_calls
    FROM (
        SELECT path, bool_or(is_resolved) AS is_resolved, bool_or(is_outside) AS is_outside
        FROM (SELECT *, unnest(lines) AS line FROM judged)
        GROUP BY path, name, line
    )
    GROUP BY path
)
FROM by_line
JOIN (SELECT path, count(*) FILTER (is_outside OR is_resolved) AS known_rows, count(*) AS all_rows FROM judged GROUP BY path) USING (path)
