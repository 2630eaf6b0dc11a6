-- Each call or other use by which running `source` can run or read a `target` in the files $paths.
WITH wanted AS MATERIALIZED (
    SELECT id FROM entities WHERE path IN (SELECT unnest($paths::JSON::VARCHAR[]))
),
uses AS (
    SELECT path, source, kind, target, rule, lines FROM resolutions
    WHERE target IN (FROM wanted) AND kind IN ('call', 'called', 'value', 'type', 'extends', 'implements')
    UNION ALL
    SELECT path, source, kind, override, dispatches.rule, lines
    FROM resolutions JOIN dispatches ON dispatches.type = resolutions.type AND method = target
    WHERE kind = 'call' AND NOT is_crowded AND override IN (FROM wanted)
    UNION ALL
    SELECT resolutions.path, source, 'call', namesakes.id, NULL, resolutions.lines
    FROM resolutions
    JOIN (
        SELECT id, name, language FROM entities WHERE complexity > 0
        QUALIFY count(*) OVER (PARTITION BY name, language) <= $most_namesakes
    ) AS namesakes USING (name)
    JOIN files ON files.path = resolutions.path AND files.language = namesakes.language
    WHERE kind = 'call' AND rule = 'unresolved' AND namesakes.id IN (FROM wanted)
),
-- A decorator, or a variable's first value, is recorded for the class or file around it, but matters to its own entity.
placed AS (
    SELECT uses.* EXCLUDE (source), coalesce(member.id, source) AS source
    FROM (SELECT * EXCLUDE (lines), unnest(lines) AS line FROM uses) AS uses
    LEFT JOIN entities AS member ON member.parent = source AND uses.line BETWEEN member.start_line AND member.end_line
),
ties (target, source, verb, line) AS (
    SELECT
        target, source,
        CASE kind
            WHEN 'call' THEN if(confident, 'calls', 'perhaps calls')
            WHEN 'called' THEN 'calls' WHEN 'value' THEN 'uses' WHEN 'type' THEN 'uses the type' ELSE 'extends'
        END,
        line
    FROM placed JOIN files USING (path) LEFT JOIN call_rules USING (language, rule)
)
SELECT target, source, verb, min(line) FROM ties WHERE source <> target GROUP BY ALL
