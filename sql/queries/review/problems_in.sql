SELECT path, min(line), arg_min(description, (line, description))
FROM parse_problems
WHERE list_contains($paths::VARCHAR[], path)
GROUP BY path
ORDER BY path
