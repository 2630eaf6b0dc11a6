-- The files that are read and not vendored, whose paths match $endings and whose texts match $pattern.
SELECT path, role = 'test'
FROM contents JOIN files USING (path)
WHERE path BETWEEN $first AND $last AND path IN (SELECT unnest($paths::JSON::VARCHAR[]))
    AND CASE
        WHEN files.skipped IS NULL AND role <> 'vendored' AND regexp_matches(path, $endings) THEN regexp_matches(text, $pattern)
    END
