-- stage: infer
-- domain: relationships
-- description: The shortest path of confident calls from each entry point, and each function that reads input, to each
--   kind of side effect. This is call reachability, not taint tracking: values are not followed.
-- reads: sites, entry_points, call_edges, file_roles, models
WITH RECURSIVE own AS MATERIALIZED (
    SELECT path, line, owner, kind, category, operation, code, name = 'mail' AND kind = 'io' AS is_mail
    FROM sites JOIN file_roles USING (path)
    WHERE role IN ('source', 'generated') AND kind IN ('io', 'client', 'danger', 'log', 'metric', 'span', 'setting')
        AND (kind <> 'client' OR contains(name, '/'))  -- `session.get(key)` is no request
),
effects AS MATERIALIZED (
    SELECT
        path, line, owner, code,
        CASE
            WHEN is_mail THEN 'mail'
            WHEN kind = 'client' OR category = 'network' THEN 'network'
            WHEN kind = 'danger' THEN 'danger: ' || category
            WHEN category = 'process' THEN 'process'
            WHEN kind = 'io' THEN category || ' ' || operation
            ELSE kind
        END AS effect
    FROM own
    WHERE kind <> 'setting' AND category <> 'request' AND (category, operation) <> ('process', 'read')
    UNION ALL
    -- The queries that only the ORM's own reader knows.
    SELECT use.path, use.line, use.source, 'a query on ' || string_agg(DISTINCT name, ', ' ORDER BY name), 'database ' || use.operation
    FROM (SELECT name, unnest(uses) AS use FROM models)
    WHERE use.rule IN ('query', 'sql') AND use.operation IN ('read', 'write')
        AND use.path IN (SELECT path FROM file_roles WHERE is_source)
        AND use.source NOT IN (SELECT owner FROM own WHERE category = 'database')
    GROUP BY use.path, use.line, use.source, use.operation
),
inputs AS (
    SELECT category AS kind, arg_min(code, (line, code)) AS name, owner AS entity, path, min(line) AS line
    FROM own
    WHERE operation = 'read' AND (kind = 'io' OR category = 'environment') AND NOT EXISTS (
        -- A handler's request is its entry point's, and so is all that an inline handler reads.
        SELECT 1 FROM entry_points AS entry
        WHERE entry.entity = owner AND if(is_inline, own.line BETWEEN entry.line AND end_line, own.category = 'request')
    )
    GROUP BY category, owner, path
),
sources AS MATERIALIZED (
    SELECT true AS is_entry, kind, name, entity, path, line, end_line, is_inline, starts FROM entry_points
    UNION ALL
    SELECT false, kind, name, entity, path, line, line, false, [entity] FROM inputs
),
edges AS MATERIALIZED (SELECT source, target FROM call_edges WHERE confident),
-- Both walks keep one row for a function, or for a function and effect, so neither grows with the number of paths.
-- Beyond five calls nearly everything in a large program reaches everything.
ahead (entity, depth) USING KEY (entity) AS (
    SELECT DISTINCT unnest(starts), 0 FROM sources
    UNION ALL
    SELECT target, min(depth) + 1
    FROM ahead JOIN edges ON source = entity
    WHERE depth < 5 AND target NOT IN (SELECT entity FROM recurring.ahead)
    GROUP BY target
),
near AS MATERIALIZED (SELECT source, target, depth FROM edges JOIN ahead ON entity = source),
reach (entity, effect, via) USING KEY (entity, effect) AS (
    SELECT DISTINCT owner, effect, [owner] FROM effects
    UNION ALL
    SELECT source, effect, list_prepend(source, min(via))
    FROM reach JOIN near ON target = entity
    WHERE depth + len(via) <= 5
        AND NOT EXISTS (SELECT 1 FROM recurring.reach AS known WHERE known.entity = source AND known.effect = reach.effect)
    GROUP BY source, effect
),
ways AS (
    SELECT source.*, effect, if(is_inline, list_prepend(source.entity, via), via) AS via
    FROM (SELECT *, unnest(starts) AS start FROM sources) AS source JOIN reach ON reach.entity = start
    UNION ALL BY NAME
    SELECT sources.*, effect, [entity] AS via
    FROM sources JOIN effects ON owner = entity AND effects.line BETWEEN sources.line AND end_line
    WHERE is_inline
)
SELECT
    is_entry, kind, name, entity, ways.path, ways.line, ways.effect, via,
    sink.path AS sink_path, sink.line AS sink_line, sink.code AS sink_code
FROM ways JOIN effects AS sink ON sink.owner = via[-1] AND sink.effect = ways.effect
WHERE len(via) > 1 OR CASE
    WHEN is_inline THEN sink.line BETWEEN ways.line AND end_line
    ELSE is_entry OR (sink.line >= ways.line AND sink.code <> name)
END
QUALIFY row_number() OVER (
    PARTITION BY kind, name, entity, ways.path, ways.line, ways.effect ORDER BY len(via), via, sink.line, sink.code
) = 1
