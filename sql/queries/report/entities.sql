SELECT
    path, substr(id, len(path) + 3) AS name, kind, line, end_line, complexity, callers, count(*) OVER () AS total
FROM entities
JOIN (SELECT path, role FROM files WHERE path IN (SELECT unnest($paths::VARCHAR[]))) USING (path)
LEFT JOIN (SELECT target AS id, count(DISTINCT source) AS callers FROM calls WHERE confident GROUP BY target) USING (id)
WHERE kind <> 'file'
ORDER BY role <> 'source', parent <> path, coalesce(callers, 0) DESC, id
LIMIT $most
