-- A long body is a design note or a pasted log, and would match everything.
SELECT id, subject || ' ' || left(body, 300) AS message
FROM commits
WHERE len(changes) BETWEEN 1 AND $most_files
ORDER BY committed_at DESC, id
LIMIT $most_commits
