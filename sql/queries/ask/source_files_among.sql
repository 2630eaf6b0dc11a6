SELECT path FROM file_roles JOIN file_ranks USING (path) WHERE is_source AND list_contains($paths::VARCHAR[], path) ORDER BY rank
