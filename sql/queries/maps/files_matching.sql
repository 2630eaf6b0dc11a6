SELECT path FROM contents
WHERE path IN (SELECT unnest($paths::JSON::VARCHAR[])) AND regexp_matches(text, $pattern)
ORDER BY path
