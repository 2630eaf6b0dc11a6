SELECT id, name, kind, path, line, end_line, signature FROM entities WHERE id IN (SELECT unnest($ids::JSON::VARCHAR[]))
