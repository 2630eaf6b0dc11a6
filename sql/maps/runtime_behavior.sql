-- question: What runs, and what does it do? Each program, service, route, command, worker and scheduled task, with the
--   effects that it can reach. With traces: its calls, latency and errors.
-- column subject: The entry point's function, or the file or service that declares it
-- column kind: Such as service, program, scheduled, worker, command, route, or traced if only a trace shows it
-- column name: Its name, or its method and path
-- column effects: What it can reach, such as a database write or the network
-- column runs: Its schedule or command
-- column requests: How many times it was traced
-- column errors: How many of those failed
-- column median_ms: Their median duration in milliseconds
-- column p95_ms: Their 95th percentile
-- column calls: The spans directly under it in the traces
-- main: kind, name, effects
-- domain: semantics
-- evidence: Entry points, the call graph, manifests, Compose, Kubernetes and Procfiles; imported traces
-- reads: entry_points, flows, declared_sites, spans, programs
-- gaps: traces, entry_points, declared, framework, language, patterns
-- order: errors DESC, requests DESC, is_aside(subject),
--   kind = 'service' AND regexp_matches(subject, '[._-](ci|test|e2e)[._-]'),
--   len(effects) = 0 AND (kind = 'thread' OR coalesce(starts_with(runs, 'setInterval'), false)),
--   contains(subject, '::') AND row_number() OVER (PARTITION BY subject, kind ORDER BY length(name), name) > 1,
--   dense_rank() OVER (PARTITION BY kind ORDER BY is_aside(subject), len(effects) DESC, subject) // 6,
--   list_position(['service', 'program', 'main', 'scheduled', 'worker', 'job', 'command', 'route', 'thread'], kind), len(effects) DESC, name
WITH roots AS (
    SELECT
        *, coalesce(method || ' ' || route, name) AS label,
        regexp_replace(rtrim(coalesce(method || ' ' || route, name), '/'), '\{[^}]*\}|<[^>]*>|:\w+', '{}', 'g') AS key
    FROM spans
    WHERE kind IN ('server', 'consumer') OR parent_id IS NULL
),
traced AS (
    SELECT
        key, min(label) AS label, min(service) AS service, count(*) AS requests, count(*) FILTER (is_error) AS errors,
        round(quantile_disc(milliseconds, 0.5), 1) AS median_ms, round(quantile_disc(milliseconds, 0.95), 1) AS p95_ms,
        min(evidence) AS evidence, max(defeaters) AS defeaters
    FROM roots
    GROUP BY key
),
children AS (
    SELECT key, list(DISTINCT spans.name ORDER BY spans.name) AS calls
    FROM roots JOIN spans ON spans.trace_id = roots.trace_id AND spans.parent_id = roots.span_id
    GROUP BY key
),
declared AS (
    SELECT
        entity AS subject, kind, name, effects, if(kind = 'scheduled', code, NULL) AS runs,
        regexp_replace(rtrim(name, '/'), '\{[^}]*\}', '{}', 'g') AS key, span(path, line, end_line) AS place
    FROM entry_points
    LEFT JOIN (
        SELECT kind, name, entity, path, line, list(effect ORDER BY effect) AS effects
        FROM flows WHERE is_entry AND effect NOT IN ('log', 'metric', 'span') GROUP BY ALL
    ) USING (kind, name, entity, path, line)
    UNION ALL
    SELECT path, 'program', name, NULL, NULL, NULL, evidence[1] FROM programs
    UNION ALL
    SELECT
        path, operation, name, NULL, nullif(concat_ws(': ', parts['schedule'][1], parts['command'][1]), ''), NULL,
        span(path, line, line)
    FROM declared_sites
    WHERE kind = 'task'
    -- Compose's override files repeat the services of the main one.
    QUALIFY row_number() OVER (PARTITION BY directory_of(path), operation, name ORDER BY length(path), path, line) = 1
)
SELECT
    coalesce(subject, service) AS subject,
    coalesce(kind, 'traced') AS kind,
    coalesce(name, label) AS name,
    coalesce(effects, []) AS effects,
    runs, requests, errors, median_ms, p95_ms,
    coalesce(calls, []) AS calls,
    if(place IS NULL, [], [place]) || coalesce(traced.evidence, []) AS evidence,
    if(place IS NULL, deterministic(), by_pattern()) AS confidence,
    coalesce(defeaters, no_defeaters())
    || defeater_if(place IS NULL, 'coverage_gap', 'low', label, 'It was traced, but no code for it was found.') AS defeaters
FROM declared FULL JOIN traced USING (key) LEFT JOIN children USING (key)
