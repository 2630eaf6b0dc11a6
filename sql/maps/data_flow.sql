-- question: Where does data come in and go out? Each source with the shortest call path to each kind of sink, and the
--   unconnected sinks and sources. This is call reachability, not taint tracking: values are not followed.
-- column subject: The function in which the path starts, or that has the lone source or sink
-- column kind: path, or a source or sink that is on no path
-- column source: Where the data comes from, such as a request or a file
-- column sink: Where it may go, such as a database write or a process
-- column what: The route, command or call at the start
-- column via: The functions called on the way to the sink
-- column sink_code: The call at the end of the path
-- column sources: How many sources reach this sink
-- column is_nearest: Whether this is the sink's best source: an entry point first, then the shortest path
-- main: what, source, sink
-- domain: relationships
-- evidence: IO calls, routes and commands, the call graph
-- reads: flows, sites, file_roles, resolutions
-- gaps: framework, orm, language, patterns, parsing
-- order: is_aside(subject) OR is_migration(subject), kind = 'source' OR NOT is_nearest,
--   row_number() OVER (
--     PARTITION BY sink, is_nearest ORDER BY is_aside(subject) OR is_migration(subject), source IS DISTINCT FROM 'request',
--       kind <> 'path', sources DESC, len(via), what, subject, evidence
--   ),
--   NOT starts_with(sink, 'danger'), list_position(['process', 'network', 'mail', 'file write', 'database write', 'database read'], sink), what
WITH first_calls AS (
    SELECT source AS entity, target, max(list_max(lines)) AS last_line
    FROM resolutions
    WHERE kind = 'call' AND source IN (SELECT entity FROM flows WHERE NOT is_entry)
    GROUP BY ALL
),
paths AS (
    SELECT flows.* FROM flows LEFT JOIN first_calls ON first_calls.entity = flows.entity AND target = via[2]
    WHERE effect NOT IN ('log', 'metric', 'span', 'danger: weak hash', 'danger: unverified TLS', 'danger: unsafe code')
        AND kind <> 'thread' AND (is_entry OR NOT ends_with(effect, ' read'))
        AND NOT (kind = 'network' AND effect = 'network' AND len(via) = 1)  -- Two requests in one function
        AND (is_entry OR coalesce(last_line >= line, true))  -- A call that comes before the read cannot carry its data
    -- One handler for a form's GET and POST writes only on the second.
    QUALIFY NOT (kind = 'route' AND starts_with(name, 'GET ') AND ends_with(effect, ' write'))
        OR bool_and(starts_with(name, 'GET ')) OVER (PARTITION BY flows.entity, path, line, effect)
),
alone AS (
    SELECT
        owner, operation = 'read' AS is_input, if(name = 'mail' AND kind = 'io', name, category) AS category,
        arg_min(code, (line, code)) AS code,
        list(span(path, line, end_line) ORDER BY line, end_line) AS evidence
    FROM sites JOIN file_roles USING (path)
    WHERE is_source AND (kind = 'io' OR (kind, category, operation) = ('setting', 'environment', 'read'))
        AND NOT EXISTS (SELECT 1 FROM paths WHERE owner = entity)
        AND NOT EXISTS (SELECT 1 FROM paths WHERE owner = via[-1])
    GROUP BY ALL
)
SELECT
    entity AS subject,
    'path' AS kind,
    if(paths.kind = 'route', 'request', paths.kind) AS source,
    effect AS sink,
    name AS what,
    via[2:] AS via,
    sink_code,
    count(*) OVER same_sink AS sources,  -- That reach this sink
    row_number() OVER (same_sink ORDER BY NOT is_entry, paths.kind <> 'route', len(via), name, entity, path, line, paths.kind) = 1 AS is_nearest,
    [span(sink_path, sink_line, sink_line), span(path, line, line)] AS evidence,
    absent('The call path exists. Whether data flows along it is not checked.') AS confidence,
    no_defeaters() AS defeaters
FROM paths
WINDOW same_sink AS (PARTITION BY sink_path, sink_line, effect)
UNION ALL
SELECT
    owner, if(is_input, 'source', 'sink'), if(is_input, category, NULL),
    if(is_input, NULL, category || if(category IN ('file', 'database'), ' write', '')),
    code, [], NULL, 0, true, evidence, by_pattern(), no_defeaters()
FROM alone
