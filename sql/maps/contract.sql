-- question: What does each function require and guarantee? Its declared types, guard clauses, assertions and
--   exceptions, and the nearest tests that reach it.
-- domain: semantics
-- evidence: Signatures, guards, assertions and raises in the function itself; the call graph from tests
-- reads: entities, sites, file_roles, call_edges, test_reach
-- gaps: language, patterns, parsing
-- order: len(refuses) + len(asserts) + len(raises) = 0, callers DESC
WITH stated AS (
    SELECT
        owner AS id,
        list(name ORDER BY line, name) FILTER (kind = 'guard') AS refuses,
        list(regexp_replace(name, '^\$\{(.*)\}$', '\1') ORDER BY line, name)
            FILTER (kind = 'assert' AND lower(name) NOT IN ('false', '${false}')) AS asserts,
        -- `throw e` passes on what was caught, and names no type.
        list(DISTINCT name ORDER BY name) FILTER (kind = 'raise' AND NOT regexp_full_match(name, '[a-z]{0,3}|error')) AS raises
    FROM sites
    WHERE kind IN ('guard', 'assert', 'raise')
    GROUP BY owner
),
functions AS (
    SELECT
        id, path, line, end_line, signature, visibility,
        CASE
            WHEN language IN ('python', 'jupyter', 'typescript', 'vue', 'svelte', 'php') THEN regexp_matches(signature, '->|[\w?)]: ')
            ELSE language NOT IN ('javascript', 'ruby')
        END AS is_typed
    FROM entities
    WHERE complexity > 0 AND path IN (SELECT path FROM file_roles WHERE is_source)
)
SELECT
    id AS subject,
    coalesce(refuses, []) AS refuses,
    coalesce(asserts, []) AS asserts,
    coalesce(raises, []) AS raises,
    coalesce(callers, 0) AS callers,
    coalesce(tests, []) AS tests,
    if(is_typed, signature, NULL) AS types,
    [span(path, line, end_line)] AS evidence,
    by_pattern() AS confidence,
    defeater_if(tests IS NULL, 'coverage_gap', 'low', id, 'No test that reaches it was found.') AS defeaters
FROM functions
LEFT JOIN stated USING (id)
LEFT JOIN (SELECT entity AS id, tests FROM test_reach) USING (id)
LEFT JOIN (SELECT target AS id, count(*) AS callers FROM call_edges WHERE confident GROUP BY target) USING (id)
WHERE coalesce(refuses, asserts, raises) IS NOT NULL OR (is_typed AND visibility = 'public')
