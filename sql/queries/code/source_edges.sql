-- Tests use everything, and would blur the borders between components.
SELECT source, target, weight
FROM file_edges
WHERE source IN (SELECT path FROM file_roles WHERE is_source) AND target IN (SELECT path FROM file_roles WHERE is_source)
ORDER BY source, target
