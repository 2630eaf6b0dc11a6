SELECT
    count(*) AS files, count(skipped) AS skipped, count(*) FILTER (is_source) AS sources, count(*) FILTER (files.role = 'test') AS tests
FROM files JOIN file_roles USING (path)
