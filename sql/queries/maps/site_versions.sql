-- A hash of the sites that `sites_of_kinds` gives for each kind, in tests and outside them.
SELECT kind, role = 'test', sum(hash(hash(path, line, end_line, owner, category, operation, name, code, in_loop, parts::VARCHAR)))
FROM {table} JOIN (SELECT path, role FROM files) USING (path)
WHERE role <> 'vendored'
    AND (kind <> 'raise' OR regexp_matches(code, '40[13]|unauthori|forbidden|denied', 'i'))
    AND (kind <> 'io' OR category = 'database')
GROUP BY ALL
