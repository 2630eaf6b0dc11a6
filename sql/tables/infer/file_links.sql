-- stage: infer
-- domain: relationships
-- description: Each pair of files where one uses the other: how, the first line that does, and how many names it uses.
--   Low-confidence calls are left out.
-- reads: resolutions, call_rules, file_roles
-- per_file: source from resolutions
WITH uses AS (
    SELECT path, kind, target, rule, min(lines[1]) AS line FROM resolutions WHERE target IS NOT NULL GROUP BY ALL
),
-- An id starts with its file's path, up to the first `::` unless the path has one too.
placed AS (
    SELECT uses.*, coalesce(odd.path, split_part(target, '::', 1)) AS target_path
    FROM uses LEFT JOIN (SELECT path FROM file_roles WHERE contains(path, '::')) AS odd ON starts_with(target || '::', odd.path || '::')
),
ranked_rules AS (
    SELECT language, rule, row_number() OVER (ORDER BY coalesce(confidence.value, confidence.low) DESC, rule, language) AS place
    FROM call_rules
    WHERE confident
),
links AS (
    SELECT
        uses.path AS source,
        target_path AS target,
        bool_or(uses.kind = 'module') AS is_import,
        min(place) AS place,
        count(DISTINCT uses.target) FILTER (uses.kind <> 'module')::INTEGER AS names,
        coalesce(min(uses.line) FILTER (uses.kind = 'module'), min(uses.line)) AS line
    FROM placed AS uses
    JOIN file_roles USING (path)
    LEFT JOIN ranked_rules ON ranked_rules.language = written_in AND ranked_rules.rule = uses.rule
    WHERE target_path <> path AND target_path IN (SELECT path FROM file_roles WHERE is_indexed)
        AND (uses.kind <> 'call' OR place IS NOT NULL)
        -- A Go type fits an interface without knowing of it, even one in a package that imports its own.
        AND NOT (written_in = 'go' AND uses.kind IN ('implements', 'overrides'))
    GROUP BY uses.path, target_path
)
-- `language` and `rule` name the row of `call_rules` for the surest call, if there is a call.
SELECT source, target, is_import, names, line, language, rule FROM links LEFT JOIN ranked_rules USING (place)
