-- SQLite. The unindexed kinds come as a JSON list. A note's correction counts all the same.
SELECT coalesce(max(number), 0)
FROM entries
WHERE kind NOT IN (SELECT value FROM json_each(?))
    OR (kind = ? AND EXISTS (SELECT 1 FROM entries AS note WHERE note.id = entries.subject AND note.kind = ?))
