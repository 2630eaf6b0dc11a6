-- For each entity, one confident call from a test and one from elsewhere.
SELECT target, source, path, line, role = 'test' AS is_test
FROM calls JOIN file_roles USING (path)
WHERE confident AND target IN $ids AND source <> target AND role IN ('source', 'test')
QUALIFY row_number() OVER (PARTITION BY target, is_test ORDER BY source, line) = 1
ORDER BY target, is_test
