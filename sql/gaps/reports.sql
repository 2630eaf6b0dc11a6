-- categories: coverage, test_results, findings, advisories, traces, profiles, issues, pull_requests, reports
-- reads: reports, work_items, findings
SELECT category, severity, []::VARCHAR[], missing, action
FROM (VALUES
    ('coverage_lines', 'coverage', 'medium', 'No coverage report, so which lines the tests run is unknown.', 'librarian ingest coverage.xml'),
    ('test_results', 'test_results', 'medium', 'No test results, so whether the tests pass is unknown.', 'librarian ingest junit.xml'),
    ('findings', 'findings', 'low', 'No report from a linter or a scanner, so their findings are unknown.', 'librarian ingest results.sarif'),
    (
        'advisories', 'advisories', 'medium', 'No scan of the dependencies, so their vulnerabilities are unknown.',
        'osv-scanner scan --format json -r . > osv.json; librarian ingest osv.json'
    ),
    ('spans', 'traces', 'low', 'No traces, so latency and errors at run time are unknown.', 'librarian ingest traces.json'),
    ('profile_frames', 'profiles', 'low', 'No profile, so where the time goes is unknown.', 'librarian ingest profile.speedscope.json')
) AS kinds (kind, category, severity, missing, action)
WHERE kind NOT IN (SELECT kind FROM reports WHERE kind IS NOT NULL)

UNION ALL

SELECT
    kind || 's', 'low', [], format('No {}s are imported.', replace(kind, '_', ' ')),
    format('gh {0} list --state all --limit 1000 --json number,title,state,body,url,{1} > {0}s.json; librarian ingest {0}s.json', command, fields)
FROM (VALUES ('issue', 'issue', 'labels,milestone'), ('pull_request', 'pr', 'files,mergeCommit')) AS kinds (kind, command, fields)
WHERE kind NOT IN (SELECT kind FROM work_items)

UNION ALL

SELECT 'reports', 'high', [], format('{}, named in librarian.toml, cannot be imported: {}.', name, problem), 'Regenerate the report, then: librarian refresh'
FROM reports
WHERE problem IS NOT NULL

UNION ALL

SELECT
    'findings', 'medium', coalesce(list(DISTINCT path ORDER BY path) FILTER (path IS NOT NULL), []),
    format('{} reported its own errors, such as a file that it could not parse, so findings may be missing.', tool),
    'Correct those files, run it again, and import its report'
FROM findings
WHERE rule = 'tool-error'
GROUP BY tool

UNION ALL

-- Profiles and traces always name libraries, so their unmatched paths are no gap.
SELECT
    'reports', 'medium', unmatched, format('{} names paths that match no file, or several.', name),
    'Regenerate it from this checkout, inside the package that it covers, and import it again'
FROM reports
WHERE len(unmatched) > 0 AND kind IN ('coverage_lines', 'test_results', 'findings')
