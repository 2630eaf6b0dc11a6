-- What depends on the entities in $ids, each once, by its surest tie. With $first, their members count too, and so do
-- the ties that matter only to the entity that is itself changed.
WITH RECURSIVE asked AS (
    SELECT outer_one.id AS via, inner_one.id AS member, inner_one.parent, outer_one.kind
    FROM entities AS outer_one JOIN entities AS inner_one USING (path)
    WHERE outer_one.id IN (SELECT unnest($ids::VARCHAR[])) AND (
        inner_one.id = outer_one.id
        OR ($first AND (outer_one.kind = 'file' OR starts_with(inner_one.id, outer_one.id || '.')))
    )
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
ties (source, target, tie, site, rule) AS (
    SELECT
        source, target,
        CASE kind
            WHEN 'call' THEN 'calls' WHEN 'called' THEN 'calls' WHEN 'module' THEN 'imports' WHEN 'import' THEN 'imports'
            WHEN 'export' THEN 'exports' WHEN 'value' THEN 'uses' WHEN 'type' THEN 'uses the type' ELSE kind
        END,
        lines[1], if(kind = 'call', rule, NULL)
    FROM resolutions
    WHERE $first OR kind IN ('call', 'called', 'value', 'type', 'extends', 'implements')
    UNION ALL
    SELECT source, override, 'calls', lines[1], dispatches.rule
    FROM resolutions JOIN dispatches ON dispatches.type = resolutions.type AND method = target
    WHERE kind = 'call'
    UNION ALL
    SELECT target, source, 'is overridden by', NULL, NULL FROM inheritance WHERE $first AND kind = 'overrides'
    UNION ALL
    SELECT client, handler, format('requests {} {} of', method, url), line, NULL FROM route_clients
    UNION ALL
    SELECT client, member, tie, line, NULL FROM shared_types JOIN shapes ON type = model
)
SELECT
    entities.id, entities.name, entities.kind, entities.path, entities.line, end_line, role, via, member, tie,
    coalesce(site, entities.line) AS site, coalesce(confident, true) AS confident,
    list(DISTINCT via) OVER (PARTITION BY entities.id) AS all_via
FROM ties
JOIN asked ON member = target
JOIN entities ON entities.id = source
JOIN files ON files.path = entities.path
LEFT JOIN call_rules ON call_rules.language = files.language AND call_rules.rule = ties.rule
WHERE skipped IS NULL
QUALIFY row_number() OVER (
    PARTITION BY entities.id ORDER BY coalesce(confident, true) DESC, tie = 'imports', tie, ties.site, via, member
) = 1
ORDER BY coalesce(confident, true) DESC, entities.path, entities.line, entities.id
