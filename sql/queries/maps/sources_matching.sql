SELECT path
FROM files JOIN contents USING (path)
WHERE path BETWEEN $first AND $last AND path IN (SELECT unnest($paths::JSON::VARCHAR[]))
    AND role = 'source' AND is_code AND regexp_matches(text, $pattern, 'i')
