-- stage: infer
-- domain: relationships
-- description: Each pair of files where one uses the other: how, the first line that does, and how many names it uses.
--   Low-confidence calls are left out.
-- reads: resolutions, call_rules, entities, files
WITH uses AS (
    SELECT path, kind, target, rule, min(lines[1]) AS line FROM resolutions WHERE target IS NOT NULL GROUP BY ALL
),
ranked_rules AS (
    SELECT language, rule, row_number() OVER (ORDER BY coalesce(confidence.value, confidence.low) DESC, rule, language) AS place
    FROM call_rules
    WHERE confident
),
links AS (
    SELECT
        uses.path AS source,
        entities.path AS target,
        bool_or(uses.kind = 'module') AS is_import,
        min(place) AS place,
        count(DISTINCT entities.id) FILTER (uses.kind <> 'module')::INTEGER AS names,
        coalesce(min(uses.line) FILTER (uses.kind = 'module'), min(uses.line)) AS line
    FROM uses
    JOIN entities ON entities.id = uses.target AND entities.path <> uses.path
    JOIN files ON files.path = uses.path
    LEFT JOIN ranked_rules ON ranked_rules.language = files.language AND ranked_rules.rule = uses.rule
    WHERE (uses.kind <> 'call' OR place IS NOT NULL)
        -- A Go type fits an interface without knowing of it, even one in a package that imports its own.
        AND NOT (files.language = 'go' AND uses.kind IN ('implements', 'overrides'))
    GROUP BY ALL
)
-- `language` and `rule` name the row of `call_rules` for the surest call, if there is a call.
SELECT source, target, is_import, names, line, language, rule FROM links LEFT JOIN ranked_rules USING (place)
