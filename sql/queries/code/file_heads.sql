SELECT path, left(text, $characters) FROM contents
WHERE text IS NOT NULL AND path IN (SELECT unnest($paths::JSON::VARCHAR[]))
ORDER BY path
