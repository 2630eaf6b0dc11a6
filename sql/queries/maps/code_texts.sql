SELECT path, text FROM contents
WHERE path BETWEEN $first AND $last AND path IN (SELECT unnest($paths::JSON::VARCHAR[]))
    AND path IN (SELECT path FROM files WHERE is_code AND skipped IS NULL)
