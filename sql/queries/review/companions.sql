-- Untouched files that usually change with one of some files, both lately and over all of history.
SELECT other_path, cochange.path, together, changes
FROM cochange JOIN file_roles ON file_roles.path = other_path
WHERE cochange.path IN (SELECT unnest($paths::VARCHAR[])) AND other_path NOT IN (SELECT unnest($touched::VARCHAR[]))
    AND role != 'generated' AND together >= $times AND share > $share AND together > $share * (changes + 1)
QUALIFY row_number() OVER (PARTITION BY other_path ORDER BY share DESC, cochange.path) = 1
ORDER BY share DESC, other_path
