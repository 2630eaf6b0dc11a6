SELECT path, format('Parsed only in part. Line {}: {}', min(line), first(description ORDER BY line, description)) AS description
FROM parse_problems
WHERE list_contains($paths::VARCHAR[], path)
GROUP BY path
ORDER BY path
