-- stage: infer
-- domain: relationships
-- description: One row per caller and callee, with the most precise rule that links them. It omits line numbers, so
--   moving code does not change it. `chance` is the rule's measured precision or its lower bound; see `call_rules`.
-- reads: resolutions, dispatches, call_rules, file_roles
-- per_file: source_path from resolutions, file_roles
WITH edges AS (
    SELECT path, source, target, rule FROM resolutions WHERE kind = 'call' AND target IS NOT NULL
    UNION ALL
    SELECT path, source, override, dispatches.rule
    FROM resolutions JOIN dispatches ON dispatches.type = resolutions.type AND method = target
    WHERE kind = 'call' AND NOT is_crowded
),
ranked AS (
    SELECT
        *, row_number() OVER (ORDER BY confident DESC, chance DESC NULLS LAST, rule, language) AS place
    FROM (SELECT language, rule, confident, coalesce(confidence.value, confidence.low) AS chance FROM call_rules)
),
best AS (
    SELECT source, target, path, min(place) AS place
    FROM edges JOIN file_roles USING (path) JOIN ranked ON language = written_in AND ranked.rule = edges.rule
    GROUP BY source, target, path
)
SELECT source, target, language, rule, confident, chance, path AS source_path FROM best JOIN ranked USING (place)
