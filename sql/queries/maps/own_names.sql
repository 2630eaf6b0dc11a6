-- Names under which the repository's own code may be imported.
SELECT parse_filename(path, true, 'forward_slash') FROM files WHERE language IN ('python', 'rust', 'cython')
UNION
SELECT unnest(split(directory_of(path), '/')) FROM files WHERE language IN ('python', 'rust', 'cython')
UNION
SELECT name FROM packages WHERE name IS NOT NULL
