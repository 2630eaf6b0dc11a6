-- question: What would you see when it fails? Handlers that swallow a failure, jobs and routes that act on the outside
--   and report nothing, and each alert, metric, span and log call with its location.
-- column subject: The function, or the file of an alert
-- column kind: alert, silent handler, silent entry point, metric, span or log
-- column what: Its name or message, or what makes it silent
-- column level: A log call's level, or an alert's severity
-- column traced: How many spans of this name the imported traces have
-- main: kind, what, level
-- domain: quality
-- evidence: Logging, metrics and tracing calls, error handlers, the call graph, Prometheus rules; imported traces
-- reads: sites, declared_sites, entry_points, flows, spans, file_roles, resolutions
-- gaps: traces, declared, framework, language, patterns
-- order: is_aside(subject) OR is_migration(subject),
--   contains(what, ', with a comment') OR (kind = 'log' AND NOT regexp_matches(level, '(?i)err|exc|fatal|crit|panic|severe')),
--   row_number() OVER (
--     PARTITION BY kind, split_part(subject, '::', 1) ORDER BY NOT regexp_matches(level, '(?i)err|exc|fatal|crit|panic|severe'), what, evidence
--   ) > 2,
--   kind <> 'alert', NOT (kind = 'silent handler' AND regexp_matches(what, '^(any error|Exception|Throwable):.*empty')),
--   row_number() OVER (
--     PARTITION BY kind ORDER BY is_aside(subject) OR is_migration(subject), contains(what, ', with a comment'),
--       NOT regexp_matches(level, '(?i)err|exc|fatal|crit|panic|severe'), regexp_matches(subject, '\.([jt]sx|vue|svelte)\b') OR starts_with(what, 'console.'),
--       subject, what, evidence
--   ),
--   list_position(['silent handler', 'silent entry point', 'metric', 'span', 'log'], kind)
WITH own AS MATERIALIZED (
    SELECT * FROM sites SEMI JOIN (FROM file_roles WHERE is_source) USING (path)
    WHERE kind IN ('log', 'metric', 'span', 'handler', 'raise', 'io')
),
seen AS (
    SELECT name, count(*) AS traced FROM spans GROUP BY name
),
signals AS (
    SELECT
        owner AS subject, own.kind, if(regexp_full_match(own.name, '(\$\{[^{}]*\}|%[sv])?'), code, own.name)[:160] AS what,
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
called AS MATERIALIZED (
    SELECT source AS owner, unnest(lines) AS line FROM resolutions
    WHERE kind = 'call' AND source IN (SELECT owner FROM own WHERE kind = 'handler' AND operation = 'ignores')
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
    WHERE kind = 'handler' AND operation IN ('discards', 'ignores')
        -- Catching these is how code asks whether something is there, is well formed, or was stopped.
        AND NOT regexp_matches(name, '(?i)Import|NotFound|NoSuch|Exist|ENOENT|Empty|Stop|Cancel|Interrupt|Exit|Parse|Format|Decod|Invalid|Validat'
            || '|Unique|\b(Key|Index|Lookup|Value|Type|Attribute|Argument|Unicode\w*)(Error|Exception)')
        AND NOT EXISTS (
            SELECT 1 FROM own
            WHERE own.owner = handler.owner AND own.kind NOT IN ('handler', 'io') AND own.line BETWEEN handler.line AND handler.end_line
        )
        -- A handler that does something has dealt with it. One that only goes on or returns hides a failure if IO failed.
        AND (operation = 'discards' OR (
            NOT EXISTS (SELECT 1 FROM called WHERE called.owner = handler.owner AND called.line BETWEEN handler.line + 1 AND handler.end_line)
            AND NOT regexp_matches(code, '\{ return \}$|\b(raise|throw|retry)\b|(?i)[,n] \w*\.?err\w* \}$')
            AND EXISTS (
                SELECT 1 FROM own
                WHERE own.owner = handler.owner AND own.kind = 'io' AND own.category <> 'request' AND own.line <= handler.line
                    AND own.end_line >= handler.line - if(ends_with(handler.path, '.go'), 1, 5)
            )
        ))
),
entries AS (
    SELECT entity AS subject, 'silent entry point' AS kind, name AS what, [span(path, line, end_line)] AS evidence,
        defeater_if(
            true, 'coverage_gap', 'low', entity, 'Access logs and automatic instrumentation do not show in the code.'
        ) AS defeaters
    FROM entry_points
    ANTI JOIN (FROM flows WHERE is_entry AND effect IN ('log', 'metric', 'span')) USING (kind, name, entity, path, line)
    -- A person watches a command run, and a server logs its requests, but neither shows what these did outside.
    SEMI JOIN (
        FROM flows
        WHERE is_entry AND (effect IN ('process', 'network', 'mail') OR (kind <> 'route' AND ends_with(effect, ' write')))
    ) USING (kind, name, entity, path, line)
    WHERE entry_points.kind IN ('route', 'worker', 'scheduled') AND regexp_replace(name, '\{[^}]*\}', '{}', 'g') NOT IN (
        SELECT regexp_replace(coalesce(method || ' ' || route, name), '\{[^}]*\}|<[^>]*>|:\w+', '{}', 'g') FROM spans
    )
    -- A job and its schedule are one thing.
    QUALIFY is_inline OR row_number() OVER (PARTITION BY entity ORDER BY name, path, line, entry_points.kind) = 1
)
SELECT subject, kind, what, level, traced, evidence, by_pattern() AS confidence, coalesce(defeaters, no_defeaters()) AS defeaters
FROM (FROM signals UNION ALL BY NAME FROM alerts UNION ALL BY NAME FROM handlers UNION ALL BY NAME FROM entries)
