-- What other source files pass on from some files.
SELECT DISTINCT path, target
FROM resolutions JOIN file_roles USING (path)
WHERE kind = 'export' AND is_source AND split_part(target, '::', 1) IN (SELECT unnest($paths::VARCHAR[]))
