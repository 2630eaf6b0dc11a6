SELECT path
FROM files JOIN contents USING (path)
WHERE language = 'php' AND role NOT IN ('test', 'vendored') AND regexp_matches(text, $pattern)
ORDER BY path
