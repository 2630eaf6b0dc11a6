SELECT commit
FROM file_history
WHERE $path IN ('.', path) OR starts_with(path, $path || '/')
GROUP BY commit, position
ORDER BY position DESC
