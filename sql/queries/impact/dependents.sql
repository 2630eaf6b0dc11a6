-- What depends on the entities in $ids, each once, by its surest tie. With $first, their members count too, and so do
-- the ties that matter only to the entity that is itself changed.
WITH RECURSIVE roots AS MATERIALIZED (
    SELECT id, path, parent, kind FROM graph_entities WHERE id IN (SELECT unnest($ids::JSON::VARCHAR[]))
),
asked AS MATERIALIZED (
    SELECT id AS via, id AS member, parent, kind FROM roots
    UNION ALL
    SELECT roots.id, held.id, held.parent, roots.kind
    FROM roots JOIN graph_entities AS held USING (path)
    WHERE $first AND held.id <> roots.id AND (roots.kind = 'file' OR starts_with(held.id, roots.id || '.'))
),
-- The large table is narrowed first, and read once.
dispatched AS MATERIALIZED (
    SELECT * FROM dispatches WHERE override IN (SELECT member FROM asked)
),
near AS MATERIALIZED (
    SELECT source, target, kind, verb, rule, type, graph_edges.lines[1] AS site, language, confident
    FROM graph_edges JOIN files USING (path)
    WHERE target IN (SELECT member FROM asked UNION ALL SELECT method FROM dispatched)
),
-- A client's type is flat, so it mirrors whatever its model inherits too.
shapes (member, type, tie) AS (
    SELECT member, if(kind = 'field', parent, member), if(kind = 'field', 'mirrors a type that has', 'mirrors')
    FROM asked
    WHERE $first OR kind <> 'field'
    UNION
    SELECT member, source, if(tie = 'mirrors', 'mirrors a subtype of', tie)
    FROM shapes JOIN inheritance ON target = type
    WHERE $first AND kind = 'extends'
),
ties (source, target, tie, site, language, rule, is_sure) AS (
    SELECT
        source, target,
        coalesce(verb, CASE kind
            WHEN 'call' THEN 'calls' WHEN 'called' THEN 'calls' WHEN 'module' THEN 'imports' WHEN 'import' THEN 'imports'
            WHEN 'export' THEN 'exports' WHEN 'value' THEN 'uses' WHEN 'type' THEN 'uses the type' ELSE kind
        END),
        site, language, if(kind = 'call', rule, NULL), confident
    FROM near
    WHERE $first OR kind IN ('call', 'called', 'value', 'type', 'extends', 'implements')
    UNION ALL
    SELECT source, override, 'calls', site, language, dispatched.rule, NULL
    FROM near JOIN dispatched ON dispatched.type = near.type AND method = target
    WHERE kind = 'call'
    UNION ALL
    SELECT target, source, 'is overridden by', NULL, NULL, NULL, NULL FROM inheritance WHERE $first AND kind = 'overrides'
    UNION ALL
    SELECT client, member, tie, line, NULL, NULL, NULL FROM shared_types JOIN shapes ON type = model
),
surest AS (
    SELECT
        source AS id,
        min({is_guess: NOT coalesce(is_sure, confident, true), is_import: tie = 'imports', tie: tie, site: site, via: via, member: member}) AS best,
        list(DISTINCT via) FILTER ($first) AS all_via
    FROM ties JOIN asked ON member = target LEFT JOIN call_rules USING (language, rule)
    GROUP BY source
)
SELECT
    id, name, kind, path, line, end_line, role, best.via, best.member, best.tie,
    coalesce(best.site, line) AS site, NOT best.is_guess AS confident, coalesce(all_via, []) AS all_via
FROM surest JOIN graph_entities USING (id) JOIN files USING (path)
WHERE skipped IS NULL
ORDER BY confident DESC, path, line, id
