-- A large class or function of the project's own, to suggest in a first command.
SELECT name
FROM entities JOIN files USING (path)
WHERE kind IN ('class', 'struct', 'function') AND role = 'source'
ORDER BY visibility = 'public' DESC, end_line - line DESC, id
LIMIT 1
