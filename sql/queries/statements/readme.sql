-- missing: There is no README with prose at the root.
-- action: Add README.md
SELECT arg_min(text, number) AS text, 'quoted' AS origin, [span(path, min(line), NULL)] AS evidence
FROM guide_passages
WHERE regexp_matches(path, '(?i)^readme(\.\w+)?$')
GROUP BY path
ORDER BY path
