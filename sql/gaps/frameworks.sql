-- categories: framework, orm
-- reads: frameworks, files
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
