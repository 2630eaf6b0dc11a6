SELECT path, id, name, kind, path, line, end_line, parent, signature
FROM entities
WHERE path BETWEEN $first AND $last AND path IN (SELECT unnest($paths::JSON::VARCHAR[]))
ORDER BY path, line, id
