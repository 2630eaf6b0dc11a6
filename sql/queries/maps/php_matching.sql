SELECT path
FROM files JOIN contents USING (path)
WHERE path BETWEEN $first AND $last AND path IN (SELECT unnest($paths::JSON::VARCHAR[]))
    AND language = 'php' AND role NOT IN ('test', 'vendored') AND regexp_matches(text, $pattern)
