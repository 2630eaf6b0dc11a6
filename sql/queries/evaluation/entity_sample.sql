-- The entities whose ids hash lowest, each with a digest of its lines. Moving one within its file changes nothing.
WITH sample AS (
    SELECT left(md5(id), 12) AS key, path, start_line, end_line FROM entities ORDER BY key LIMIT $size
)
SELECT key, left(md5(coalesce(array_to_string(string_split(text, chr(10))[start_line:end_line], chr(10)), '')), 8)
FROM sample JOIN contents USING (path)
