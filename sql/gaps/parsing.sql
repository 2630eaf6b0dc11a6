-- reads: parse_problems
SELECT
    'parsing', 'medium', list(DISTINCT path ORDER BY path),
    'Some files were parsed only in part, so entities and calls in them may be missing.',
    'librarian export parse_problems'
FROM parse_problems
HAVING count(*) > 0
