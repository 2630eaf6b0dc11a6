-- stage: infer
-- domain: relationships
-- description: Each call to a target in the repository, with the locations of both ends, its resolution rule and its
--   confidence.
-- reads: resolutions, dispatches, call_rules, entities, files
-- view: yes
WITH edges AS (
    SELECT path, source, target, rule, lines FROM resolutions WHERE kind = 'call'
    UNION ALL
    SELECT path, source, override, dispatches.rule, lines
    FROM resolutions JOIN dispatches ON dispatches.type = resolutions.type AND method = target
    WHERE kind = 'call' AND NOT is_crowded
)
SELECT
    source, target, edges.path, site.line, callee.path AS target_path, callee.line AS target_line,
    edges.rule, confident, confidence
FROM edges
JOIN entities AS callee ON callee.id = target
JOIN files ON files.path = edges.path
JOIN call_rules ON call_rules.language = files.language AND call_rules.rule = edges.rule,
unnest(edges.lines) AS site (line)
