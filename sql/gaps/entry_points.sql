-- categories: entry_points
-- reads: entry_points, programs
SELECT
    'entry_points', 'low', []::VARCHAR[],
    'No program, route, command or task was recognised outside scripts and examples. For a library, see its public API.',
    'librarian map api'
WHERE NOT EXISTS (SELECT 1 FROM entry_points WHERE NOT is_aside(path)) AND NOT EXISTS (SELECT 1 FROM programs)
