-- categories: wiring
-- reads: frameworks, routes, route_search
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
