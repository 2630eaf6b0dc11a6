SELECT *
FROM entities
WHERE path = $path AND $line BETWEEN start_line AND end_line
ORDER BY kind = 'file', end_line - start_line, id
LIMIT 1
