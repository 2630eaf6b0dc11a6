SELECT path
FROM files JOIN contents USING (path)
WHERE role = 'source' AND is_code AND regexp_matches(text, $pattern, 'i')
ORDER BY path
