-- stage: validate
-- domain: risk
-- description: Each outcome recorded with `feedback`, once per affected file, under the file's current path. `streak`
--   counts the file's failures since its last success.
-- reads: ledger, file_history, file_roles
WITH recorded AS (
    SELECT
        number, subject AS judged, body ->> 'of' AS kind, (body ->> 'outcome') = 'failure' AS failed,
        unnest(json_extract_string(body, '$.paths[*]')) AS path_then
    FROM ledger
    WHERE ledger.kind = 'outcome'
),
moved AS (
    SELECT DISTINCT path_then, path FROM file_history
    WHERE path_then IN (SELECT path_then FROM recorded EXCEPT SELECT path FROM file_roles)
),
placed AS (
    SELECT DISTINCT number, judged, kind, failed, coalesce(moved.path, path_then) AS path
    FROM recorded LEFT JOIN moved USING (path_then)
)
SELECT * EXCLUDE (succeeded), (count(*) FILTER (number > succeeded) OVER (PARTITION BY path))::INTEGER AS streak
FROM (SELECT *, max(if(failed, 0, number)) OVER (PARTITION BY path) AS succeeded FROM placed)
ORDER BY number, path
