-- Each line that is known to use an entity.
WITH found (path, source, kind, lines, rule, own_confident, own_confidence) AS (
    SELECT path, source, CASE kind WHEN 'called' THEN 'call' WHEN 'module' THEN 'import' ELSE kind END, lines, rule, confident, confidence
    FROM graph_edges
    WHERE target = $id AND kind NOT IN ('extends', 'implements', 'overrides')
    UNION ALL
    SELECT path, source, 'call', lines, dispatches.rule, NULL, NULL
    FROM resolutions JOIN dispatches ON dispatches.type = resolutions.type AND method = target
    WHERE kind = 'call' AND override = $id
    UNION ALL
    SELECT entities.path, source, if(inheritance.kind = 'overrides', 'override', 'type'), [line], NULL, NULL, NULL
    FROM inheritance JOIN entities ON id = source
    WHERE target = $id
)
SELECT
    kind, path, number AS line, source AS id, role, if(own_confident IS NULL, call_rules.rule, site.rule) AS rule,
    coalesce(own_confident, call_rules.confident, true) AS confident, coalesce(own_confidence, call_rules.confidence) AS confidence
FROM (SELECT *, unnest(lines) AS number FROM found) AS site
JOIN files USING (path)
LEFT JOIN call_rules USING (language, rule)
QUALIFY row_number() OVER (PARTITION BY kind, path, number ORDER BY coalesce(own_confident, call_rules.confident) DESC NULLS FIRST, site.rule, source) = 1
