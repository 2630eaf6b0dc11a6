SELECT language AS name FROM files WHERE is_code AND role = 'source'
UNION
-- A framework is told from a library by how much of the code imports it: a tenth of the source files.
SELECT regexp_extract(module, '^(@[^/]+/[^/]+|[^/]+\.[^/]+/[^/]+(/[^/]+)?|(com|org|io|net)\.\w+|[\w-]+)')
FROM resolved_imports JOIN files USING (path)
WHERE status = 'outside' AND role = 'source'
GROUP BY 1
HAVING count(DISTINCT path) >= greatest(2, (SELECT count(*) / 10 FROM files WHERE is_code AND role = 'source'))
ORDER BY 1
