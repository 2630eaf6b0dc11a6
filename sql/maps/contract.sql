-- question: What does each function require? Those with a guard clause, an assertion or an exception, with their declared
--   types and the nearest tests that reach them.
-- column subject: The function's id
-- column refuses: The conditions of its guard clauses
-- column asserts: What it asserts
-- column raises: The exceptions that it raises itself
-- column callers: How many confident calls it gets from outside the tests
-- column tests: The nearest tests that reach it
-- column types: Its signature, if that declares types
-- main: refuses, raises, callers
-- domain: semantics
-- evidence: Signatures, guards, assertions and raises in the function itself; the call graph from tests
-- reads: entities, sites, file_roles, call_edges, test_reach
-- gaps: language, patterns, parsing
-- order: is_aside(subject) OR is_migration(subject), len(refuses) + len(asserts) = 0, callers DESC
WITH conditions AS (
    SELECT owner, kind, min(line) AS line,
        CASE
            -- `notNull(id)` says what `id` alone does not.
            WHEN kind = 'assert' AND regexp_matches(code, '^[\w.]*(?:[nN]o[nt]Null|hasText|ThrowIf\w+)\(')
                THEN format('{}({})', regexp_extract(code, '(\w+)\(', 1), regexp_replace(name, '^\$\{(.*)\}$', '\1'))
            WHEN kind = 'assert' THEN regexp_replace(name, '^\$\{(.*)\}$', '\1')
            ELSE name
        END AS stated
    FROM sites
    WHERE kind = 'guard' OR (kind = 'assert' AND NOT regexp_full_match(name, '(?i)(\$\{)?(false|0|)\}?'))
        -- `throw e` passes on what was caught, and names no type.
        OR (kind = 'raise' AND NOT regexp_full_match(name, '[a-z]{0,3}|error|exception'))
    GROUP BY ALL
),
stated AS (
    SELECT
        owner AS id,
        list(stated ORDER BY line, stated) FILTER (kind = 'guard') AS refuses,
        list(stated ORDER BY line, stated) FILTER (kind = 'assert') AS asserts,
        list(stated ORDER BY stated) FILTER (kind = 'raise') AS raises
    FROM conditions
    GROUP BY owner
    -- A method that only says that it is abstract requires nothing.
    HAVING NOT bool_and(kind = 'raise' AND regexp_matches(stated, 'NotImplemented|UnsupportedOperation|NotSupported'))
),
functions AS (
    SELECT
        id, path, line, end_line, signature,
        CASE
            WHEN language IN ('python', 'jupyter', 'typescript', 'vue', 'svelte', 'php') THEN regexp_matches(signature, '->|[\w?)]: ')
            ELSE language NOT IN ('javascript', 'ruby')
        END AS is_typed
    FROM entities
    WHERE complexity > 0 AND NOT regexp_matches(name, '^assert[A-Z]') AND path IN (SELECT path FROM file_roles WHERE is_source)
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
JOIN stated USING (id)
LEFT JOIN (SELECT entity AS id, tests FROM test_reach) USING (id)
LEFT JOIN (
    SELECT target AS id, count(*) AS callers FROM call_edges
    WHERE confident AND source_path NOT IN (SELECT path FROM file_roles WHERE role = 'test')
    GROUP BY target
) USING (id)
