-- question: How well is each language understood? Its files, lines, depth of support, parse errors and skipped files.
-- domain: identity
-- evidence: Extraction
-- reads: files, entities, parse_problems
-- gaps: language, parsing, skipped
-- order: lines DESC
WITH by_file AS (
    SELECT
        files.*,
        path IN (SELECT path FROM parse_problems) AS has_problem,
        coalesce(entity_count, 0) AS entity_count
    FROM files
    LEFT JOIN (SELECT path, count(*) AS entity_count FROM entities WHERE kind <> 'file' GROUP BY path) USING (path)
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
    skipped,
    skip_reasons,
    [whole_file(path) FOR path IN examples] AS evidence,
    deterministic() AS confidence,
    defeater_if(is_code AND depth = 'text', 'coverage_gap', 'medium', language, 'There is no grammar for it.') AS defeaters
FROM by_language
