-- For each row with pointers that lead nowhere: its number, how many they are, and why one of them does.
WITH pointers AS (
    SELECT
        unnest($numbers::INTEGER[]) AS number, unnest($kinds::VARCHAR[]) AS kind, unnest($paths::VARCHAR[]) AS path,
        unnest($lines::INTEGER[]) AS line, unnest($end_lines::INTEGER[]) AS end_line, unnest($refs::VARCHAR[]) AS ref
),
known_commits AS (
    SELECT id FROM commits
    UNION ALL
    SELECT unnest(list_prepend(tip, flatten([file.commits FOR file IN files]))) FROM branches
),
judged AS (
    SELECT
        number,
        CASE
            WHEN kind = 'commit' AND ref NOT IN (FROM known_commits) THEN format('the history has no commit {}.', ref)
            WHEN kind = 'record' AND ref NOT IN (SELECT name FROM reports) THEN format('no report {} is imported.', ref)
            WHEN path IS NOT NULL AND files.path IS NULL THEN format('there is no file {}.', path)
            WHEN skipped IS NULL AND (line < 1 OR greatest(line, end_line) > greatest(lines, 1))
                THEN format('{} has no line {}.', path, if(line < 1, line, greatest(line, end_line)))
        END AS cause
    FROM pointers LEFT JOIN files USING (path)
)
SELECT number, count(*), min(cause) FROM judged WHERE cause IS NOT NULL GROUP BY number ORDER BY number
