-- What the docs list as features, and the entry points.
SELECT about, text, path, anchor
FROM (
    SELECT 'feature listed in ' || path AS about, left(text, 300) AS text, path, path AS anchor, line, 0 AS preference
    FROM page_facts WHERE kind = 'feature'
    UNION ALL
    SELECT 'entry point in ' || path, kind || ' ' || name, path, entity, line, 1
    FROM entry_points JOIN file_roles USING (path) WHERE is_source AND kind <> 'thread'
)
QUALIFY row_number() OVER (PARTITION BY preference ORDER BY length(path), path, line, text) <= $most // 2
ORDER BY preference, path, line, text
