-- The risk, history, tests and owners of the files in $paths, and of every component.
WITH subjects AS (
    SELECT 'file' AS kind, unnest($paths::JSON::VARCHAR[]) AS subject
    UNION ALL
    SELECT 'component', id FROM components
),
risks AS (
    SELECT kind, subject, {
        level: level, score: score, causes: causes, churn: churn, fixes: fixes, complexity: complexity, fan_in: fan_in,
        dependents: dependents, untested: untested, bus_factor: bus_factor, findings: findings, suspicion: suspicion,
        path: evidence[1].path, confidence: confidence, doubts: [each.description FOR each IN defeaters]
    } AS risk
    FROM risk
),
measured AS (
    SELECT rolled_kind(component, path) AS kind, coalesce(path, component) AS subject, count(*) AS measured,
        count(*) FILTER (list_contains([each.kind FOR each IN defeaters], 'file_changed')) AS outdated
    FROM test_coverage JOIN component_files ON path = evidence[1].path
    WHERE lines_measured IS NOT NULL AND functions IS NULL
    GROUP BY ROLLUP (component, path)
),
tests AS (
    SELECT kind, subject, {functions: functions, tested: tested, measured: coalesce(measured, 0), outdated: coalesce(outdated, 0)} AS tests
    FROM test_coverage LEFT JOIN measured USING (kind, subject)
    WHERE functions > 0
)
SELECT
    kind, subject, risks.risk, tests.tests, evolution.last_year, ownership.bus_factor, coalesce(declared, []) AS declared,
    coalesce(experts, []) AS experts, coalesce([each.description FOR each IN ownership.defeaters], []) AS owner_doubts
FROM subjects
LEFT JOIN risks USING (kind, subject)
LEFT JOIN tests USING (kind, subject)
LEFT JOIN evolution USING (kind, subject)
LEFT JOIN ownership USING (kind, subject)
