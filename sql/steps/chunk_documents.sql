SELECT start_line || ':' || path AS key, path, name_terms, terms FROM chunks ORDER BY path, start_line
