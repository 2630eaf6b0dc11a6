-- The range is applied before any text is read, which the list is not.
SELECT path, text FROM contents
WHERE path BETWEEN $first AND $last AND path IN (SELECT unnest($paths::JSON::VARCHAR[]))
ORDER BY path
