-- Each of today's files that was there before a commit, with the path that it had.
SELECT path, first(path_then ORDER BY position DESC, path_then)
FROM file_history
WHERE position < $position
GROUP BY path
ORDER BY path
