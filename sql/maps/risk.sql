-- question: Where is a change most likely to go wrong? A level for each source file and component, with its causes.
-- column subject: A file's path, or a component's id
-- column kind: file or component. A component has the factors of its riskiest file, and `dependents`
-- column level: low, medium, high or unknown
-- column score: The weighted sum of the factors' logarithms
-- column causes: Each factor's share of the score, the largest first
-- column churn: Its commits, with recent ones counting more
-- column fixes: Its fixes, with recent ones counting more
-- column complexity: The sum of its functions' cyclomatic complexity
-- column fan_in: How many files depend on it
-- column dependents: For a component, how many other components depend on it
-- column untested: The share of its lines that no test ran, from a coverage report
-- column bus_factor: How few people hold over half of the knowledge of it
-- column findings: Errors and warnings in imported reports
-- column suspicion: How well failing tests or recorded failures point at it, from 0 to 1
-- main: kind, level, score, causes
-- domain: risk
-- evidence: History, complexity, the graph of files, ownership; imported coverage, test results and findings; outcomes
-- reads: files, entities, activity, file_ranks, ownership, component_files, file_edges, coverage_lines, test_results,
--   findings, head, outcomes
-- gaps: history, coverage, test_results, findings
-- order: kind = 'component', score DESC
WITH weights (factor, weight) AS (
    VALUES
        -- Fitted by benchmarks/risk.py.
        ('churn', 0.79), ('fixes', 0.16), ('complexity', 0.4), ('fan_in', 0.46),
        -- Not fitted. Being wholly untested counts as a doubling of churn, and being the one suspect of a failure as
        -- two. A finding, or a bus factor of one, counts as a fix.
        ('untested', 0.79), ('suspicion', 1.58), ('findings', 0.16), ('bus_factor', 0.16)
),
past AS (
    SELECT subject AS path, churn, recent_fixes AS fixes, telling_commit FROM activity WHERE kind = 'file'
),
branching AS (
    SELECT path, sum(complexity) AS complexity FROM entities GROUP BY path
),
measured AS (
    SELECT path, 1 - count(*) FILTER (is_covered) / count(*) AS untested, bool_or(is_stale) AS is_stale
    FROM coverage_lines
    GROUP BY path
),
failed AS (
    SELECT DISTINCT entity AS test FROM test_results WHERE outcome IN ('failed', 'error') AND entity IS NOT NULL
),
-- Ochiai: for each line, the failed tests that ran it, over the root of (all failed tests * all tests that ran it).
suspects AS (
    SELECT path, max(failures / sqrt((SELECT count(*) FROM failed) * tests)) AS suspicion
    FROM (
        SELECT path, line, count(*) AS tests, count(failed.test) AS failures
        FROM (SELECT path, line, unnest(tests) AS test FROM coverage_lines WHERE EXISTS (FROM failed))
        LEFT JOIN failed USING (test)
        GROUP BY path, line
    )
    GROUP BY path
),
-- The same for each file, with the outcomes that bear on it in place of tests.
blamed AS (
    SELECT
        path, max(streak) AS streak,
        count(*) FILTER (failed) / sqrt(nullif((SELECT count(DISTINCT number) FROM outcomes WHERE failed), 0) * count(*)) AS blame
    FROM outcomes
    GROUP BY path
),
reported AS (
    SELECT path, count(*) AS findings FROM findings WHERE level IN ('error', 'warning') GROUP BY path
),
-- NULL is unknown, and adds nothing to the score.
factors AS (
    SELECT
        path,
        coalesce(churn, 0) AS churn,
        coalesce(fixes, 0) AS fixes,
        -- With no parser, a branch in every eight lines, which is about what parsed code has.
        if(depth = 'text', lines // 8, coalesce(complexity, 0))::INTEGER AS complexity,
        CASE WHEN depth = 'resolved' OR fan_in > 0 THEN fan_in END AS fan_in,
        untested, bus_factor, findings::INTEGER AS findings, greatest(suspects.suspicion, blame) AS suspicion,
        suspects.suspicion > 0 AS is_failing, streak, telling_commit, is_stale
    FROM files
    LEFT JOIN past USING (path)
    LEFT JOIN branching USING (path)
    LEFT JOIN file_ranks USING (path)
    LEFT JOIN measured USING (path)
    LEFT JOIN suspects USING (path)
    LEFT JOIN blamed USING (path)
    LEFT JOIN reported USING (path)
    LEFT JOIN (SELECT subject AS path, bus_factor FROM ownership WHERE kind = 'file') USING (path)
    WHERE role = 'source' AND is_code AND skipped IS NULL
),
terms AS (
    SELECT path, factor, (weight * ln(1 + amount))::DECIMAL(18, 9) AS term
    FROM factors, LATERAL (VALUES
        ('churn', churn), ('fixes', fixes), ('complexity', complexity), ('fan_in', fan_in), ('untested', untested),
        ('bus_factor', 1 / bus_factor), ('findings', findings), ('suspicion', suspicion)
    ) AS amounts (factor, amount)
    JOIN weights USING (factor)
    WHERE amount > 0
),
scores AS (
    SELECT
        path,
        sum(term)::DOUBLE AS score,
        list({name: factor, share: round(term::DOUBLE / total::DOUBLE, 3)} ORDER BY term DESC, factor) AS causes
    FROM (SELECT *, sum(term) OVER (PARTITION BY path) AS total FROM terms WHERE term > 0)
    GROUP BY path
),
scored AS (
    SELECT factors.*, coalesce(score, 0) AS score, coalesce(causes, []) AS causes FROM factors LEFT JOIN scores USING (path)
),
coupling AS (
    SELECT own.component, count(DISTINCT other.component) AS edges
    FROM file_edges
    JOIN component_files AS own ON own.path = target
    JOIN component_files AS other ON other.path = source
    WHERE own.component != other.component AND source IN (SELECT path FROM factors)
    GROUP BY ALL
),
-- A component's risk is its riskiest file's, plus a penalty for each edge. Ten components that depend on this one
-- add about as much as a doubling of churn.
riskiest AS (
    SELECT component, scored.*, coalesce(edges, 0)::INTEGER AS dependents, 0.055 * dependents AS penalty
    FROM scored JOIN component_files USING (path) LEFT JOIN coupling USING (component)
    QUALIFY row_number() OVER (PARTITION BY component ORDER BY scored.score DESC, path) = 1
),
subjects AS (
    SELECT path AS subject, 'file' AS kind, * FROM scored
    UNION ALL BY NAME
    SELECT component AS subject, 'component' AS kind, * EXCLUDE (component, penalty) REPLACE (
        score + penalty AS score,
        [
            {name: cause.name, share: round(cause.term / (riskiest.score + penalty), 3)}
            FOR cause IN list_reverse_sort(list_append(
                [{term: own.share * riskiest.score, name: own.name} FOR own IN causes], {term: penalty::DOUBLE, name: 'dependents'}
            ))
            IF cause.term > 0
        ] AS causes
    )
    FROM riskiest
)
SELECT
    subject, kind,
    -- Without history, a low score shows nothing.
    if(level = 'low' AND lacks_history, 'unknown', level) AS level,
    round(score, 3) AS score,
    causes,
    round(churn, 2) AS churn, round(fixes, 2) AS fixes, complexity, fan_in, dependents,
    round(untested, 2) AS untested, bus_factor, findings, round(suspicion, 2) AS suspicion,
    [whole_file(path)] || if(telling_commit IS NULL, [], [commit_pointer(telling_commit)]) AS evidence,
    CASE
        WHEN lacks_history THEN absent('The history that the back-test relied on is missing here.')
        WHEN kind = 'component' THEN absent('Only files were back-tested. The other columns are its riskiest file''s.')
        ELSE measured(fixed, samples, 'Held-out files of this level that were fixed within a year, in benchmarks/risk.py')
    END AS confidence,
    defeater_if(lacks_history, 'coverage_gap', 'high', subject, 'History is missing, so churn and fixes are too low.')
        || defeater_if(is_stale, 'file_changed', 'low', path, 'It has changed since its coverage was measured.')
        || defeater_if(is_failing, 'test_failure', 'medium', path, 'A failing test runs its code.')
        || repeated_failures(path, streak) AS defeaters
FROM subjects
CROSS JOIN (SELECT commit IS NULL OR len(boundary) > 0 OR is_treeless AS lacks_history FROM head)
ASOF JOIN (SELECT * REPLACE (lowest::DOUBLE AS lowest) FROM risk_levels()) ON score >= lowest
