-- question: What would you see when it fails? Error handlers and entry points that report nothing, then each alert,
--   metric, span and log call with its location.
-- domain: quality
-- evidence: Logging, metrics and tracing calls, error handlers, the call graph, Prometheus rules; imported traces
-- reads: sites, declared_sites, entry_points, flows, spans, file_roles
-- gaps: traces, declared, language, patterns
-- order: is_aside(subject), CASE
--   WHEN kind = 'silent handler' AND contains(what, 'a comment') THEN 6
--   WHEN kind = 'silent handler' THEN if(regexp_matches(what, '^(any error|\w*Exception|Throwable):.*empty'), 0, if(contains(what, 'empty'), 2, 6))
--   WHEN kind = 'silent entry point' THEN 1 WHEN kind = 'alert' THEN 3 WHEN kind <> 'log' THEN 4
--   WHEN regexp_matches(level, 'err|exc|fatal|crit|panic') THEN 5 ELSE 7 END
WITH own AS MATERIALIZED (
    SELECT * FROM sites SEMI JOIN (FROM file_roles WHERE is_source) USING (path)
    WHERE kind IN ('log', 'metric', 'span', 'handler', 'raise')
),
seen AS (
    SELECT name, count(*) AS traced FROM spans GROUP BY name
),
signals AS (
    SELECT
        owner AS subject, own.kind, coalesce(nullif(regexp_replace(own.name, '^\$\{([^{}]*)\}$', '\1'), ''), code)[:160] AS what,
        if(own.kind = 'log', coalesce(lower(regexp_extract(parts['level'][1], '(\w+)Level', 1)), operation), NULL) AS level,
        traced, [span(path, line, end_line)] AS evidence
    FROM own LEFT JOIN seen ON own.kind = 'span' AND seen.name = own.name
    WHERE own.kind IN ('log', 'metric', 'span')
),
alerts AS (
    SELECT
        alert.path AS subject, 'alert' AS kind, format('{}: {}', alert.name, trim(coalesce(alert.parts['expression'][1], ''))) AS what,
        nullif(alert.operation, '') AS level,
        [span(alert.path, alert.line, alert.line)] || coalesce(metrics, []) AS evidence,
        defeater_if(
            metrics IS NULL, 'coverage_gap', 'low', alert.name, 'None of its metrics was found in this code.'
        ) AS defeaters
    FROM declared_sites AS alert, LATERAL (
        SELECT list(span(path, line, end_line) ORDER BY path, line, end_line) AS metrics
        FROM own
        WHERE own.kind = 'metric' AND own.name <> '' AND contains(alert.parts['expression'][1], replace(own.name, '.', '_'))
    )
    WHERE alert.kind = 'alert'
),
handlers AS (
    SELECT
        owner AS subject, 'silent handler' AS kind,
        format(
            '{}: {}{}', if(name IN ('', 'err'), 'any error', name),
            if(operation = 'discards', 'the handler is empty', 'not logged, raised or passed on'),
            if(category = 'explained', ', with a comment', '')
        ) AS what,
        [span(path, line, end_line)] AS evidence
    FROM own AS handler
    -- Catching a failed import is how Python asks whether a package is there.
    WHERE kind = 'handler' AND operation IN ('discards', 'ignores') AND name NOT IN ('ImportError', 'ModuleNotFoundError') AND NOT EXISTS (
        SELECT 1 FROM own
        WHERE own.owner = handler.owner AND own.kind <> 'handler' AND own.line BETWEEN handler.line AND handler.end_line
    )
),
entries AS (
    SELECT entity AS subject, 'silent entry point' AS kind, name AS what, [span(path, line, end_line)] AS evidence,
        defeater_if(
            true, 'coverage_gap', 'low', entity, 'Access logs and automatic instrumentation do not show in the code.'
        ) AS defeaters
    FROM entry_points
    ANTI JOIN (FROM flows WHERE is_entry AND effect IN ('log', 'metric', 'span')) USING (kind, name, entity, path, line)
    -- A person watches a command run.
    WHERE entry_points.kind IN ('route', 'worker', 'scheduled') AND regexp_replace(name, '\{[^}]*\}', '{}', 'g') NOT IN (
        SELECT regexp_replace(coalesce(method || ' ' || route, name), '\{[^}]*\}|<[^>]*>|:\w+', '{}', 'g') FROM spans
    )
)
SELECT subject, kind, what, level, traced, evidence, by_pattern() AS confidence, coalesce(defeaters, no_defeaters()) AS defeaters
FROM (FROM signals UNION ALL BY NAME FROM alerts UNION ALL BY NAME FROM handlers UNION ALL BY NAME FROM entries)
