-- categories: dispatch
-- reads: dispatches
SELECT
    'dispatch', 'low', list(DISTINCT method ORDER BY method),
    'Some methods have too many callers and overrides to list each pair, so maps and tables show only the call to the method itself.',
    'librarian callers OVERRIDE'
FROM dispatches
WHERE is_crowded
HAVING count(*) > 0
