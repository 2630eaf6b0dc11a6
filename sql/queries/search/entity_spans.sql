SELECT path, id, name, kind, start_line, end_line
FROM entities
WHERE kind <> 'file' AND path IN (SELECT unnest($paths::VARCHAR[]))
