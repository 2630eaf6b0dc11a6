-- question: How well is each language understood? Its files, lines, depth of support, parse errors, share of calls
--   resolved, and skipped files.
-- column subject: The language
-- column depth: How far it is understood: resolved, outlined, or only as text
-- column files: How many of its files are indexed
-- column lines: Their lines
-- column entities: The definitions found in them
-- column parse_errors: How many files were parsed only in part
-- column share_resolved: Resolved calls, as a share of resolved and unresolved ones
-- column resolved_calls: Calls with a confident target
-- column unresolved_calls: Calls with only guesses, or no target
-- column outside_calls: Calls to code outside the repository
-- column skipped: How many of its files were not indexed
-- column skip_reasons: Why they were not
-- main: depth, files, lines, share_resolved
-- domain: identity
-- evidence: Parsing and call resolution
-- reads: files, entity_facts, parse_problems, call_counts
-- gaps: language, parsing, skipped
-- order: depth = 'text' AND len(defeaters) = 0, lines DESC
WITH by_file AS (
    SELECT
        files.*,
        path IN (SELECT path FROM parse_problems) AS has_problem,
        coalesce(entity_count, 0) AS entity_count
    FROM files
    LEFT JOIN (SELECT path, count(*) AS entity_count FROM entity_facts WHERE kind <> 'file' GROUP BY path) USING (path)
),
calls_by_language AS (
    SELECT language, sum(COLUMNS('_calls$'))::BIGINT FROM call_counts JOIN files USING (path) GROUP BY language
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
