-- The project's own targets and scripts come before the CI that starts them.
SELECT path, text
FROM contents
WHERE path IN (SELECT subject FROM build_ci WHERE tool <> 'docker')
ORDER BY path IN (SELECT subject FROM build_ci WHERE tool IN ('github', 'gitlab')), len(split(path, '/')), path
LIMIT 200
