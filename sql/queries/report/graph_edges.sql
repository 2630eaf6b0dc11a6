-- The edges between the entities in $ids, by their positions there. One row has all the edges of one sort.
-- The `way` of an edge is one of these. `callers` lists the first three, and `callees` the first:
--   call; construction (of a class); data (a use of a column or a setting); use (as a value or a type); inheritance;
--   dispatch (from a method to one of very many overrides, whose callers times overrides would grow as a square)
WITH numbers AS MATERIALIZED (
    SELECT unnest(ids) AS id, generate_subscripts(ids, 1) - 1 AS number FROM (SELECT $ids::JSON::VARCHAR[] AS ids)
),
resolved AS (
    SELECT
        path, source, target, lines,
        CASE
            WHEN kind = 'call' THEN rule
            WHEN kind = 'value' AND name IS NOT NULL THEN 'property'
            WHEN kind = 'called' AND target IN (
                SELECT id FROM entities WHERE kind NOT IN ('field', 'variable', 'constant', 'method')
            ) THEN 'constructor'
        END AS rule,
        kind
    FROM resolutions
    WHERE target IS NOT NULL AND kind IN ('call', 'called', 'value', 'type')
    UNION ALL
    SELECT path, source, override, lines, dispatches.rule, 'dispatch'
    FROM resolutions JOIN dispatches ON dispatches.type = resolutions.type AND method = target
    WHERE (kind = 'call' OR (kind = 'value' AND name IS NOT NULL)) AND NOT is_crowded
),
sites (path, source, target, lines, way, verb, rule, confident, confidence) AS (
    SELECT
        path, source, target, resolved.lines,
        CASE WHEN rule IS NULL THEN 'use' WHEN kind = 'called' THEN 'construction' ELSE 'call' END,
        CASE WHEN kind = 'dispatch' THEN 'may call' WHEN rule IS NOT NULL THEN 'calls' WHEN kind = 'type' THEN 'names the type' ELSE 'uses' END,
        rule, coalesce(confident, rule IS NULL), confidence
    FROM resolved JOIN files USING (path) LEFT JOIN call_rules USING (language, rule)
    UNION ALL
    SELECT
        path, source, target, lines, if(kind = 'call', 'call', 'data'),
        CASE rule WHEN 'request' THEN 'requests' WHEN 'link' THEN 'links to' ELSE verb END, rule, confident, confidence
    FROM app_edges
    UNION ALL
    SELECT path, source, target, [line], 'inheritance', inheritance.kind, NULL, true, NULL
    FROM inheritance JOIN entities ON id = source
    WHERE target IS NOT NULL
    UNION ALL
    SELECT path, method, override, [line], 'dispatch', 'may call', NULL, false, NULL
    FROM dispatches JOIN entities ON id = method
    WHERE is_crowded
),
edges AS (
    SELECT
        source, target, way, verb, confident, bool_or(role <> 'source') AS is_aside,
        list_sort(list_distinct(flatten(list(sites.lines))))[:$most_lines] AS lines,
        first({rule: rule, confidence: confidence} ORDER BY coalesce(confidence.value, confidence.low) DESC NULLS LAST, rule) AS best,
        count(*) OVER () AS total
    FROM sites JOIN files USING (path)
    GROUP BY source, target, way, verb, confident
),
kept AS (
    SELECT edges.* REPLACE (one.number AS source, other.number AS target)
    FROM edges JOIN numbers AS one ON one.id = source JOIN numbers AS other ON other.id = target
    ORDER BY is_aside, way = 'use', NOT confident, edges.source, edges.target, way, verb
    LIMIT $most
)
SELECT
    way, verb, confident, best.rule AS rule, best.confidence AS confidence, max(total) AS total,
    list(source ORDER BY source, target) AS sources, list(target ORDER BY source, target) AS targets,
    list(lines ORDER BY source, target) AS lines
FROM kept
GROUP BY way, verb, confident, best
ORDER BY way, verb, confident, best
