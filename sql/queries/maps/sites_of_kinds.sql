-- Of all the raises, only those that may refuse a request matter, and of the IO only that on databases.
SELECT sites.*
FROM {table} AS sites JOIN files USING (path)
WHERE list_contains($kinds::VARCHAR[], kind) AND role <> 'vendored' AND ($with_tests OR role <> 'test')
    AND (kind <> 'raise' OR regexp_matches(code, '40[13]|unauthori|forbidden|denied', 'i'))
    AND (kind <> 'io' OR category = 'database')
ORDER BY path, line, end_line DESC, kind, name, code, owner, operation, parts::VARCHAR
