-- Each line that is known to use an entity.
WITH found (path, source, kind, lines, rule) AS (
    SELECT path, source, CASE kind WHEN 'called' THEN 'call' WHEN 'module' THEN 'import' ELSE kind END, lines, rule
    FROM resolutions
    WHERE target = $id AND kind NOT IN ('extends', 'implements', 'overrides')
    UNION ALL
    SELECT path, source, 'call', lines, dispatches.rule
    FROM resolutions JOIN dispatches ON dispatches.type = resolutions.type AND method = target
    WHERE kind = 'call' AND override = $id
    UNION ALL
    SELECT entities.path, source, if(inheritance.kind = 'overrides', 'override', 'type'), [line], NULL
    FROM inheritance JOIN entities ON id = source
    WHERE target = $id
)
SELECT kind, path, number AS line, source AS id, role, call_rules.rule, coalesce(confident, true) AS confident, confidence
FROM (SELECT *, unnest(lines) AS number FROM found)
JOIN files USING (path)
LEFT JOIN call_rules USING (language, rule)
QUALIFY row_number() OVER (PARTITION BY kind, path, number ORDER BY confident DESC NULLS FIRST, rule, source) = 1
