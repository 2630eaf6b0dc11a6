SELECT
    subject AS id, status, lines_measured, lines_run, distance,
    if(len(run_by) > 0, run_by, reached_by) AS tests, len(run_by) > 0 AS are_measured,
    [each.description FOR each IN defeaters] AS doubts
FROM test_coverage
WHERE functions IS NULL
ORDER BY subject
