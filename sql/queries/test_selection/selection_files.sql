SELECT path, language, role, is_code FROM files ORDER BY path
