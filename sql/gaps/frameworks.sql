
UNION ALL

-- A library depends on a framework too, so this is no more than a doubt.
SELECT
    'wiring', 'medium', [],
    format('{} is a dependency, but no route was found. They may be declared in a way that is not followed.', min(package)),
    'librarian search routes'
FROM frameworks
WHERE is_known AND kind = 'framework' AND NOT EXISTS (FROM routes)
HAVING count(*) > 0
