-- A long body is a design note or a pasted log, and would match everything.
SELECT id, subject || ' ' || left(body, 300)
FROM commits
WHERE id IN (SELECT unnest(string_split($commits, ' ')))
ORDER BY committed_at DESC, id
