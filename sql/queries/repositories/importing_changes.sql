SELECT path, min(target_path)
FROM resolved_imports
WHERE path IN (SELECT unnest($paths::VARCHAR[])) AND target_path IN (SELECT unnest($changed::VARCHAR[]))
GROUP BY path
ORDER BY path
