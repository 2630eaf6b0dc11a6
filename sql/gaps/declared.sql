-- reads: declared_sites, models, entry_points, programs
SELECT 'declared', 'medium', [path], format('{} cannot be read in full: {}.', path, min(name)), 'Correct it, then: librarian refresh'
FROM declared_sites
WHERE kind = 'unread'
GROUP BY path

UNION ALL

SELECT
    'models', 'low', [], 'No table or model was recognised. Data that is stored in another way is not known.',
    'librarian map data_flow'
WHERE NOT EXISTS (SELECT 1 FROM models)

UNION ALL

SELECT
    'entry_points', 'low', [],
    'No program, route, command or task was recognised outside scripts and examples. For a library, see its public API.',
    'librarian map api'
WHERE NOT EXISTS (SELECT 1 FROM entry_points WHERE NOT is_aside(path)) AND NOT EXISTS (SELECT 1 FROM programs)
