-- question: Where could it be attacked? Routes and their guards, dangerous calls and the entry points that reach them,
--   secrets by place and kind, and what scanners reported. A row is a place to look, not a vulnerability.
-- domain: risk
-- evidence: Routes, patterns, the call graph, masked secrets; imported SARIF and OSV reports
-- reads: routes, sites, flows, contents, file_roles, findings, advisories
-- gaps: advisories, findings, reports, language, patterns
-- order: CASE
--   WHEN role IN ('test', 'docs', 'example') THEN 9 WHEN severity IN ('critical', 'high') THEN 0
--   WHEN len(reached_from) > 0 THEN 1 WHEN kind = 'secret' THEN 2 WHEN kind IN ('advisory', 'finding') THEN 3
--   WHEN kind = 'dangerous call' THEN 4 WHEN len(guards) > 0 THEN 7 WHEN starts_with(what, 'GET ') THEN 6 ELSE 5 END, kind, what
WITH exposed AS (
    SELECT
        handler AS subject, 'route' AS kind, method || ' ' || url AS what, guards, path, [span(path, line, end_line)] AS evidence,
        by_pattern() AS confidence,
        defeater_if(
            len(guards) = 0, 'coverage_gap', 'medium', handler,
            'No guard was found. One in the handler, in global settings or in a gateway would not be seen.'
        ) AS defeaters
    FROM routes
),
dangerous AS (
    SELECT
        owner AS subject, 'dangerous call' AS kind, category || ': ' || code AS what, reached_from, path,
        [span(path, line, end_line)] AS evidence, by_pattern() AS confidence
    FROM sites
    LEFT JOIN (
        SELECT sink_path AS path, sink_line AS line, effect[len('danger: ') + 1:] AS category,
            list(DISTINCT name ORDER BY name) AS reached_from
        FROM flows WHERE is_entry AND kind <> 'thread' AND starts_with(effect, 'danger') GROUP BY ALL
    ) USING (path, line, category)
    WHERE kind = 'danger'
),
secrets AS (
    SELECT
        path AS subject, 'secret' AS kind, secret.kind AS what, path,
        list(span(path, secret.line, secret.line) ORDER BY secret.line) AS evidence,
        absent('It looks like a secret. Whether it is a real one is not checked.') AS confidence
    FROM (SELECT path, unnest(secrets) AS secret FROM contents)
    GROUP BY path, secret.kind
),
reported AS (
    SELECT
        coalesce(path, package) AS subject, 'advisory' AS kind, severity, path, evidence, defeaters,
        format(
            '{} in {} {}{}: {}', id, package, version,
            if(len(fixed_in) > 0, ', fixed in ' || array_to_string(fixed_in, ' or '), ''), summary
        ) AS what,
        absent('A scanner reported it. Whether the flaw can be reached is not checked.') AS confidence
    FROM advisories
    UNION ALL BY NAME
    SELECT
        coalesce(path, '.') AS subject, 'finding' AS kind, path, evidence, defeaters,
        -- CVSS's bands.
        CASE
            WHEN security_severity >= 9 THEN 'critical' WHEN security_severity >= 7 THEN 'high'
            WHEN security_severity >= 4 THEN 'medium' WHEN security_severity > 0 THEN 'low'
        END AS severity,
        format('{} {}: {}', tool, rule, message) AS what,
        absent('A scanner reported it, and how often it is right is not measured.') AS confidence
    FROM findings
    WHERE is_security
)
SELECT
    subject, kind, what, severity, coalesce(guards, []) AS guards, coalesce(reached_from, []) AS reached_from,
    if(regexp_matches(path, '(^|/)(examples?|samples?)/|\.(example|sample)$'), 'example', role) AS role,
    evidence, confidence, coalesce(defeaters, no_defeaters()) AS defeaters
FROM (FROM exposed UNION ALL BY NAME FROM dangerous UNION ALL BY NAME FROM secrets UNION ALL BY NAME FROM reported)
LEFT JOIN file_roles USING (path)
WHERE kind <> 'dangerous call' OR role NOT IN ('test', 'vendored')
