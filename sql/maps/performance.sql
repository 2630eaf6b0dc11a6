-- question: Where does the time go? Profiled functions and traced spans; then unmeasured suspects, such as IO in a
--   loop, and the benchmarks that could measure them.
-- column subject: The function, or else the file or service
-- column kind: profiled, traced, suspect (not measured) or benchmark
-- column self_share: Its share of a profile's samples, without what it calls
-- column total_share: Its share with what it calls
-- column calls: How many spans were traced
-- column median_ms: Their median duration in milliseconds
-- column p95_ms: Their 95th percentile
-- column in_request: True if a route is known to reach the suspect
-- column what: The profile, the span's name, or the suspect call
-- main: kind, what, total_share, median_ms
-- domain: quality
-- evidence: IO calls in loops, benchmark names; imported profiles and traces
-- reads: entities, file_roles, profile_frames, spans, routes, sites, flows
-- gaps: profiles, traces, reports, patterns
-- order: list_position(['profiled', 'traced', 'suspect', 'benchmark'], kind), self_share DESC, total_share DESC,
--   calls * median_ms DESC, is_aside(subject) OR regexp_matches(subject, '(?i)migrat|seed|/(commands|tasks)/'), in_request IS NULL,
--   list_position(['database', 'network', 'process', 'file'], split_part(what, ' ', 1))
WITH functions AS (
    SELECT id, name, path, role, line, start_line, end_line FROM entities JOIN file_roles USING (path) WHERE complexity > 0
),
-- The name must agree too, since a library's file can pass for one of the project's. Go's frames have no path.
frames AS (
    SELECT
        frame.*,
        coalesce(
            (
                SELECT arg_max(id, (frame.line BETWEEN start_line AND end_line, functions.line)) FROM functions
                WHERE functions.path = frame.path AND name = regexp_extract(function, '[^.:#/ ]*$')
            ),
            (
                SELECT if(count(*) = 1, min(id), NULL) FROM functions
                WHERE frame.line IS NULL AND name = regexp_extract(function, '[^.]*$') AND contains(function, '.') AND (
                    ends_with(regexp_replace(function, '[(*)]', '', 'g'), regexp_extract(directory_of(functions.path), '[^/]*$') || '.' || split_part(id, '::', 2))
                    OR ends_with(replace(function, '/', '.'), '.' || split_part(id, '::', 2)) AND contains(split_part(id, '::', 2), '.')
                )
            )
        ) AS subject
    FROM profile_frames AS frame
    WHERE total_share >= 0.01  -- Less is within the noise of most profiles
),
profiled AS (
    SELECT
        subject, 'profiled' AS kind, 'In ' || evidence[1].ref AS what,
        round(self_share, 3) AS self_share, round(total_share, 3) AS total_share,
        [span(functions.path, start_line, end_line)] || evidence AS evidence,
        deterministic() AS confidence,
        -- At 95%, a share of n samples is right to within 1 / sqrt(n).
        defeaters || defeater_if(
            samples < 400, 'coverage_gap', 'low', subject, format('With only {} samples, a share may be off by over 5 points.', samples)
        ) AS defeaters
    FROM frames JOIN functions ON id = subject
),
timed AS (
    SELECT
        service, name, method, route, path, line, count(*) AS calls,
        round(quantile_disc(milliseconds, 0.5), 1) AS median_ms, round(quantile_disc(milliseconds, 0.95), 1) AS p95_ms,
        min(evidence) AS evidence, max(defeaters) AS defeaters
    FROM spans
    GROUP BY ALL
),
traced AS (
    SELECT
        coalesce(
            (
                SELECT arg_max(id, (functions.line, id)) FROM functions
                WHERE functions.path = timed.path AND timed.line BETWEEN start_line AND end_line
            ),
            (
                SELECT if(count(DISTINCT handler) = 1, min(handler), NULL) FROM routes
                WHERE url = regexp_replace(route, '<(?:\w+:)?(\w+)>|:(\w+)', '{\1\2}', 'g')
                    AND routes.method IN (timed.method, 'ANY')
            ),
            path, service
        ) AS subject,
        'traced' AS kind, name AS what, calls, median_ms, p95_ms, evidence, deterministic() AS confidence,
        defeaters || defeater_if(calls < 20, 'coverage_gap', 'low', name, 'Under 20 spans, so the 95th percentile is the slowest.')
            AS defeaters
    FROM timed
),
requested AS (
    SELECT DISTINCT via[-1] AS owner FROM flows WHERE kind = 'route'
),
suspects AS (
    SELECT
        owner AS subject, 'suspect' AS kind, format('{} IO in a loop: {}', category, arg_min(code, (line, code))) AS what,
        nullif(owner IN (FROM requested), false) AS in_request,  -- NULL where no route is known to reach it
        list(span(path, line, end_line) ORDER BY line, end_line) AS evidence,
        absent('A pattern found it. How often the loop runs is not known.') AS confidence
    FROM sites JOIN file_roles USING (path)
    -- Writing to an open file, and reading the process's own arguments, cost little. A loop over files has to open
    -- each, which matters only while a request waits.
    -- A migration has run, and adding to an ORM's session sends nothing yet.
    WHERE is_source AND kind = 'io' AND in_loop AND NOT is_migration(path) AND NOT regexp_matches(code, '^[\w.]*session\.add\(') AND (
        category IN ('database', 'network') OR (category, operation) = ('process', 'write')
        OR ((category, operation) = ('file', 'read') AND owner IN (FROM requested))
    )
    GROUP BY owner, category
),
benchmarks AS (
    SELECT id, path, start_line AS line, end_line
    FROM functions
    WHERE (role = 'test' AND regexp_matches(name, '^(Benchmark|test_bench)'))
        OR (regexp_matches(path, '(^|/)bench(es|marks?)?/') AND regexp_matches(name, '^(bench|time|timeit|peakmem)_'))
    UNION ALL
    SELECT path, path, NULL, NULL FROM file_roles WHERE is_code AND regexp_matches(path, '\.bench\.\w+$|Benchmarks?\.\w+$')
)
SELECT
    subject, kind, self_share, total_share, calls, median_ms, p95_ms, in_request, what, evidence, confidence,
    coalesce(defeaters, no_defeaters()) AS defeaters
FROM (
    FROM profiled
    UNION ALL BY NAME FROM traced
    UNION ALL BY NAME FROM suspects
    UNION ALL BY NAME
    SELECT
        id AS subject, 'benchmark' AS kind, [span(path, line, end_line)] AS evidence,
        absent('Recognised as a benchmark by its name.') AS confidence
    FROM benchmarks
)
