-- The innermost entity around each of some lines.
SELECT path, at_line, first(id ORDER BY end_line - start_line, length(id) DESC, id)
FROM (SELECT unnest($paths::VARCHAR[]) AS path, unnest($lines::INTEGER[]) AS at_line)
JOIN entities USING (path)
WHERE at_line BETWEEN start_line AND end_line
GROUP BY ALL
