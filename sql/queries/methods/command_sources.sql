-- Files that may hold the project's commands, other than those that `jobs` has read: scripts, and a newcomer's pages.
SELECT path, role = 'docs' AS is_page, text
FROM files JOIN contents USING (path)
WHERE text IS NOT NULL AND role NOT IN ('vendored', 'generated') AND len(split(path, '/')) <= 3 AND (
    (role = 'docs' AND regexp_matches(path, '(?i)(^|/)(readme|contributing|hacking|develop\w*|testing|releasing|agents|claude)\.\w+$'))
    OR regexp_matches(path, '(^|/)(scripts?|bin|hack|tools)/[^/]+\.sh$|^[^/]+\.sh$')
)
ORDER BY len(split(path, '/')), path
LIMIT 200
