-- Whether each function has a docstring, is reached by a test, or was run in a coverage report that still holds.
-- A method may be called by a framework or through its base, so it also counts if tests use its type.
WITH tested AS (
    SELECT entity AS id FROM test_reach
    UNION
    SELECT target FROM resolutions JOIN file_roles USING (path) WHERE role = 'test' AND kind != 'module' AND target IS NOT NULL
),
tested_types AS (
    SELECT id FROM tested UNION SELECT parent FROM entities SEMI JOIN tested USING (id) WHERE parent != path
)
SELECT
    split_part(id, '::', 2) AS name, path, line, depth = 'resolved' AS is_resolved,
    doc != '' OR id IN (FROM tested) OR (parent != path AND parent IN (FROM tested_types)) OR EXISTS (
        FROM coverage_lines AS run
        WHERE run.path = entities.path AND is_covered AND NOT is_stale AND run.line > entities.line AND run.line <= end_line
    ) AS is_shown
FROM entities JOIN files USING (path)
WHERE id IN (SELECT unnest($ids::VARCHAR[]))
ORDER BY path, line
