SELECT source, target, weight, count(*) OVER () AS total
FROM file_edges
WHERE source IN (SELECT unnest($paths::JSON::VARCHAR[])) AND target IN (SELECT unnest($paths::JSON::VARCHAR[]))
ORDER BY weight DESC, source, target
LIMIT $most
