-- reads: frameworks, files, routes, route_search
SELECT
    kind, 'high', list(DISTINCT path ORDER BY path),
    format(
        '{} in {} is not understood, so {} are missing.', package, min(manifest),
        if(kind = 'orm', 'its tables and columns, and their uses,', 'its routes, and the calls that it makes,')
    ),
    'Search for the name as text: librarian references NAME'
FROM frameworks JOIN files ON is_code AND role = 'source' AND (directory = '.' OR starts_with(path, directory || '/'))
WHERE NOT is_known AND kind IN ('framework', 'orm')
GROUP BY kind, package

UNION ALL

-- A library depends on a framework too, so this is no more than a doubt.
SELECT
    'wiring', 'medium', [],
    format('{} is a dependency, but no route was found. They may be declared in a way that is not followed.', min(package)),
    'librarian search routes'
FROM frameworks
WHERE is_known AND kind = 'framework' AND NOT EXISTS (FROM routes)
HAVING count(*) > 0

UNION ALL

SELECT
    'wiring', 'high', list_sort(list_distinct(list(path))), 'Routes may be missing: ' || problem || '.',
    'librarian search routes'
FROM route_search
WHERE problem IS NOT NULL
GROUP BY problem
