-- categories: parsing
-- reads: parse_problems
WITH problems AS (
    SELECT path, description = 'too complex to parse' AS is_past_the_bound FROM parse_problems
)
SELECT
    'parsing', 'medium', list(DISTINCT path ORDER BY path),
    if(
        is_past_the_bound,
        'Some files are too complex to parse, so their entities and calls are missing. Their text can still be searched.',
        'Some files were parsed only in part, so entities and calls in them may be missing.'
    ),
    if(
        is_past_the_bound,
        'Split each file, or list it in .librarianignore; then: librarian refresh',
        'librarian export parse_problems'
    )
FROM problems
GROUP BY is_past_the_bound
