SELECT path, id, name, kind, start_line, end_line
FROM entities
WHERE kind <> 'file' AND path BETWEEN $first AND $last AND path IN (SELECT unnest($paths::JSON::VARCHAR[]))
