-- question: How well is each language understood? Its files, lines, depth of support, parse errors, share of calls
--   resolved, and skipped files.
-- domain: identity
-- evidence: Parsing and call resolution
-- reads: files, entities, parse_problems, resolutions, call_rules
-- gaps: language, parsing, skipped
-- order: depth = 'text' AND len(defeaters) = 0, lines DESC
WITH by_file AS (
    SELECT
        files.*,
        path IN (SELECT path FROM parse_problems) AS has_problem,
        coalesce(entity_count, 0) AS entity_count
    FROM files
    LEFT JOIN (SELECT path, count(*) AS entity_count FROM entities WHERE kind <> 'file' GROUP BY path) USING (path)
),
-- A call is a name on a line. It is resolved if it has a confident target, and open if it has only guesses or nothing.
calls_by_language AS (
    SELECT
        language,
        count(*) FILTER (is_resolved) AS resolved_calls,
        count(*) FILTER (is_outside AND NOT is_resolved) AS outside_calls,
        count(*) FILTER (NOT is_outside AND NOT is_resolved) AS unresolved_calls
    FROM (
        SELECT language, coalesce(bool_or(confident), false) AS is_resolved, bool_or(rule = 'outside') AS is_outside
        FROM (SELECT path, name, rule, unnest(lines) AS line FROM resolutions WHERE kind = 'call')
        JOIN (SELECT path, language FROM files) USING (path)
        LEFT JOIN (SELECT language, rule, confident FROM call_rules) USING (language, rule)
        GROUP BY language, path, name, line
    )
    GROUP BY language
),
by_language AS (
    SELECT
        language,
        depth,
        is_code,
        count(*) FILTER (skipped IS NULL) AS files,
        coalesce(sum(lines) FILTER (skipped IS NULL), 0)::BIGINT AS lines,
        sum(entity_count)::BIGINT AS entities,
        count(*) FILTER (has_problem) AS parse_errors,
        count(skipped) AS skipped,
        coalesce(list(DISTINCT skipped ORDER BY skipped) FILTER (skipped IS NOT NULL), []) AS skip_reasons,
        list(path ORDER BY has_problem DESC, lines DESC, path)[:3] AS examples
    FROM by_file
    GROUP BY language, depth, is_code
)
SELECT
    language AS subject,
    depth,
    files,
    lines,
    entities,
    parse_errors,
    round(resolved_calls / nullif(resolved_calls + unresolved_calls, 0), 3) AS share_resolved,
    resolved_calls,
    unresolved_calls,
    outside_calls,
    skipped,
    skip_reasons,
    [whole_file(path) FOR path IN examples] AS evidence,
    deterministic() AS confidence,
    defeater_if(is_code AND depth = 'text', 'coverage_gap', 'medium', language, 'There is no grammar for it.') AS defeaters
FROM by_language LEFT JOIN calls_by_language USING (language)
