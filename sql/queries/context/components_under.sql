SELECT DISTINCT component FROM component_files WHERE $folder = '.' OR starts_with(path, $folder || '/')
