-- The folder or source file that a plain word names, such as `sessions` for src/app/sessions.py. The nearest to the root.
WITH places AS (
    SELECT path AS place, regexp_extract(path, '([^/]+)\.\w+$', 1) AS name, 1 AS is_file FROM file_roles WHERE is_source
    UNION ALL
    SELECT directory_of(path), regexp_extract(directory_of(path), '[^/]+$'), 0 FROM file_roles WHERE is_source
)
SELECT place FROM places WHERE name = lower($name) ORDER BY len(split(place, '/')), is_file, place LIMIT 1
