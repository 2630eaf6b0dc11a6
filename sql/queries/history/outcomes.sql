-- $moved has each recorded path that is gone, with each path that its file has now.
WITH recorded AS (
    SELECT
        number, subject AS judged, body ->> 'of' AS kind, (body ->> 'outcome') = 'failure' AS failed,
        unnest(json_extract_string(body, '$.paths[*]')) AS path_then
    FROM ledger
    WHERE ledger.kind = 'outcome'
),
moved AS (
    SELECT unnest($moved::JSON::STRUCT(path_then VARCHAR, path VARCHAR)[], recursive := true)
),
placed AS (
    SELECT DISTINCT number, judged, kind, failed, coalesce(moved.path, path_then) AS path
    FROM recorded LEFT JOIN moved USING (path_then)
)
SELECT * EXCLUDE (succeeded), (count(*) FILTER (number > succeeded) OVER (PARTITION BY path))::INTEGER AS streak
FROM (SELECT *, max(if(failed, 0, number)) OVER (PARTITION BY path) AS succeeded FROM placed)
ORDER BY number, path
