-- Folders to which a file is usually added when one of some files changes.
WITH edits AS (
    SELECT path, position, count(*) OVER (PARTITION BY path) AS changes
    FROM file_history
    WHERE path IN (SELECT unnest($paths::VARCHAR[])) AND status != 'A' AND is_edit AND NOT is_bulk AND NOT is_bot
),
additions AS (
    SELECT DISTINCT directory_of(path) AS folder, position FROM file_history WHERE status = 'A'
)
SELECT folder, path, count(*) AS together, changes
FROM edits JOIN additions USING (position)
GROUP BY folder, path, changes
HAVING together >= $times AND together > $share * (changes + 1)
QUALIFY row_number() OVER (PARTITION BY folder ORDER BY together / changes DESC, path) = 1
ORDER BY folder
