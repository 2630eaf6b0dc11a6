SELECT
    path,
    coalesce(string_agg(name_terms, ' ' ORDER BY start_line), '') AS names,
    coalesce(string_agg(terms, ' ' ORDER BY start_line), '') AS body
FROM files LEFT JOIN chunks USING (path)
WHERE skipped IS NULL
GROUP BY path
ORDER BY path
