SELECT path
FROM files JOIN contents USING (path)
WHERE depth = 'resolved' AND files.skipped IS NULL AND regexp_matches(text, $pattern)
ORDER BY path
