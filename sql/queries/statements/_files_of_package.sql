-- A declared or imported package by its name, with the files that import it.
SELECT target AS package, coalesce(list(DISTINCT subject ORDER BY subject) FILTER (kind = 'package_import'), []) AS files
FROM dependency
WHERE kind IN ('package', 'package_import') AND lower(target) = lower($name)
GROUP BY target
ORDER BY target
