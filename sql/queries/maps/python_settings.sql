-- The constants in Python files of settings, each with its file and key. Django's main file comes first.
SELECT name, path, split_part(id, '::', 2)
FROM entities JOIN files USING (path)
WHERE ends_with(path, '.py') AND role NOT IN ('test', 'vendored') AND regexp_matches(name, '^[A-Z][A-Z0-9_]+$')
    AND regexp_matches(path, 'settings|conf') AND entities.kind IN ('variable', 'constant', 'field')
ORDER BY path NOT IN (SELECT path FROM entities WHERE name = 'ROOT_URLCONF'), regexp_matches(id, '(?i)test|dev|local'), path, line
