-- The tests that ran lines of each entity in $ids, by an imported report. The line that defines a function runs on import.
SELECT id, test, min(reports_name), min(line), bool_or(is_stale)
FROM (
    SELECT entities.id, unnest(tests) AS test, reports.name AS reports_name, measured.line, is_stale
    FROM entities
    JOIN coverage_lines AS measured ON measured.path = entities.path AND measured.line BETWEEN entities.line AND end_line
    JOIN reports ON reports.id = report
    WHERE entities.id IN (SELECT unnest($ids::VARCHAR[])) AND complexity > 0
)
GROUP BY ALL
ORDER BY ALL
