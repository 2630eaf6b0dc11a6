-- question: What do the tests cover? For each function, the tests that can reach it in the call graph, and its line
--   coverage from imported reports. Totals are given for files, components and the system.
-- column subject: A function, a file, a component, or `.` for the whole
-- column kind: The function's kind, or file, component or system
-- column status: From a report: run, partly run or not run. Otherwise: reached, named or no known test. A parent sums these up
-- column complexity: The function's cyclomatic complexity
-- column functions: How many functions a parent has
-- column tested: How many of them have a known test
-- column share_tested: The share that has one
-- column lines_measured: Its lines in a coverage report, or NULL if none measured it
-- column lines_run: How many of those ran
-- column distance: How many calls away the nearest test is
-- column reached_by: The nearest tests in the call graph
-- column run_by: Up to 20 tests that ran it, by a coverage report
-- column doubts: How many defeaters of medium severity its parts have
-- main: kind, status, share_tested, lines_run
-- domain: testing
-- evidence: The call graph, test names; imported coverage
-- reads: entities, file_roles, component_files, file_edges, test_reach, coverage_lines, reports, files,
--   call_edges, function_uses, inheritance, framework_scores
-- gaps: coverage, reports, framework, language, parsing
-- order: kind <> 'system', status NOT IN ('not run', 'no known test'), kind IN ('component', 'file'), kind = 'file',
--   status = 'no known test' AND len(defeaters) > 0, status <> 'partly run', functions - tested DESC, complexity DESC
WITH RECURSIVE functions AS (
    SELECT id, name, kind, language, visibility, signature, path, component, parent, line, start_line, end_line, complexity,
        start_line < line AND (doc = '' OR language = 'python') AS is_decorated
    FROM entities JOIN file_roles USING (path) JOIN component_files USING (path)
    WHERE is_source AND complexity > 0
        -- A signature with no body has nothing to run.
        AND NOT (complexity = 1 AND regexp_matches(signature, '^(\w+ )*abstract '))
        AND NOT (
            complexity = 1 AND parent IN (SELECT id FROM entities WHERE kind = 'interface')
            AND language IN ('typescript', 'tsx', 'go', 'java', 'csharp', 'php')
            AND NOT (language IN ('java', 'csharp') AND regexp_matches(signature, '^(\w+ )*(default|static|private) '))
        )
),
-- A definition's own line runs when its file is loaded, which shows nothing. An inner function has its own lines.
own_lines AS (
    SELECT path, measured.line, arg_max(id, (functions.line, id)) AS id
    FROM coverage_lines AS measured JOIN functions USING (path)
    WHERE measured.line BETWEEN functions.line + 1 AND end_line
    GROUP BY path, measured.line
),
measured AS (
    SELECT
        own_lines.id, count(*) AS lines, count(*) FILTER (is_covered) AS lines_run, bool_or(is_stale) AS is_stale,
        list_sort(list_distinct(flatten(list(tests)))) AS run_by, min(reports.name) AS report
    FROM own_lines JOIN coverage_lines USING (path, line) JOIN reports ON reports.id = report
    GROUP BY own_lines.id
),
-- `test_parse` or `TestParse`, in a file that uses the one with `parse`.
-- Materialized, or tests would be joined by name alone first, and common names grow as a square.
sought AS MATERIALIZED (
    SELECT id, target, lower(replace(name[5:], '_', '')) AS tested
    FROM entities JOIN file_roles USING (path) JOIN file_edges ON source = path
    WHERE role = 'test' AND complexity > 0 AND name ILIKE 'test%'
),
named AS (
    SELECT functions.id, min(test.id, 5) AS tests
    FROM sought AS test
    JOIN functions ON functions.path = target AND lower(replace(functions.name, '_', '')) = tested
    GROUP BY functions.id
),
built_on_libraries (id) AS (
    SELECT source FROM inheritance WHERE target IS NULL
    UNION
    SELECT source FROM inheritance JOIN built_on_libraries ON target = id
),
-- What a library, the language or an unresolved call may run, so that tests can reach it unseen.
hooks AS (
    SELECT id
    FROM functions
    WHERE ends_with(name, '__') OR is_decorated OR regexp_matches(signature, '^(static )?[gs]et ') OR parent IN (FROM built_on_libraries)
        OR id IN (SELECT source FROM inheritance WHERE kind = 'overrides')
        -- An object literal or a closure is passed on, and what it holds is called under another name.
        OR parent IN (SELECT id FROM entities WHERE kind IN ('variable', 'constant', 'function', 'method'))
        OR (kind = 'method' AND parent = path AND language <> 'go')
        -- Go's types fit a library's interfaces without saying so.
        OR (language = 'go' AND (name IN ('init', 'main') OR (kind = 'method' AND visibility = 'public')))
        OR id IN (SELECT target FROM function_uses UNION SELECT target FROM call_edges)
),
leaves AS (
    SELECT
        id AS subject, functions.kind, path, component, complexity,
        CASE
            WHEN lines_run = measured.lines THEN 'run'
            WHEN lines_run > 0 THEN 'partly run'
            WHEN lines_run = 0 THEN 'not run'
            WHEN distance IS NOT NULL THEN 'reached'
            WHEN named.tests IS NOT NULL THEN 'named'
            ELSE 'no known test'
        END AS status,
        measured.lines, lines_run, distance,
        coalesce(test_reach.tests, named.tests, []) AS reached_by,
        coalesce(run_by, []) AS run_by,
        [span(path, start_line, end_line)] || if(report IS NULL, [], [report_record(report, path, line)]) AS evidence,
        CASE
            WHEN report IS NOT NULL THEN deterministic()
            WHEN chance IS NOT NULL THEN derived(chance, 'the product of the precision of each call', MAP {'calls': distance})
            WHEN status = 'reached' AND precision IS NOT NULL THEN precision
            WHEN status = 'no known test' THEN absent('Tests can also reach it in ways that the call graph lacks.')
            ELSE absent('It is linked to a test by a name or a use, and how often that is right is not measured.')
        END AS confidence,
        defeater_if(is_stale, 'file_changed', 'high', path, format('Changed since {} was written.', report))
            || defeater_if(report IS NULL AND depth <> 'resolved', 'coverage_gap', 'high', path, 'Its calls are not resolved.')
            || defeater_if(
                status = 'no known test' AND hooks.id IS NOT NULL, 'coverage_gap', 'low', id,
                'Other code uses it, or it is a hook, so a test may run it indirectly.'
            ) AS defeaters
    FROM functions
    JOIN (SELECT path, depth FROM files) USING (path)
    LEFT JOIN measured USING (id)
    LEFT JOIN named USING (id)
    LEFT JOIN hooks USING (id)
    LEFT JOIN (SELECT framework AS language, precision FROM framework_scores WHERE subject = 'tested') USING (language)
    LEFT JOIN test_reach ON entity = id
),
totals AS (
    SELECT
        coalesce(path, component, '.') AS subject, rolled_kind(component, path) AS kind, count(*) AS functions,
        count(*) FILTER (status NOT IN ('not run', 'no known test')) AS tested,
        sum(lines)::BIGINT AS lines, sum(lines_run)::BIGINT AS lines_run,
        [whole_file(arg_max(leaves.path, (status IN ('not run', 'no known test'), complexity, leaves.subject)))] AS evidence
    FROM leaves
    GROUP BY ROLLUP (component, path)
),
parents AS (
    SELECT
        *,
        CASE WHEN tested = 0 THEN if(lines IS NULL, 'none known', 'untested') WHEN tested < functions THEN 'partly tested' ELSE 'tested' END AS status,
        round(tested / functions, 3) AS share_tested
    FROM totals JOIN roll_up('leaves') USING (subject, kind)
)
SELECT
    subject, kind, status, complexity, functions, tested, share_tested,
    lines AS lines_measured,  -- NULL where no report measured it
    lines_run, distance,
    coalesce(reached_by, []) AS reached_by,
    coalesce(run_by[:20], []) AS run_by,  -- `coverage_lines` has them all
    nullif(doubts, 0) AS doubts, evidence, confidence, defeaters
FROM (FROM leaves UNION ALL BY NAME FROM parents)
