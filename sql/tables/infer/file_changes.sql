-- stage: infer
-- domain: history
-- description: For each file, the positions in history of the commits that added or edited it, oldest first. Bulk edits
--   are left out.
-- reads: file_history
SELECT path, list(position ORDER BY position) AS positions
FROM file_history
WHERE status = 'A' OR (is_edit AND NOT is_bulk)
GROUP BY path
