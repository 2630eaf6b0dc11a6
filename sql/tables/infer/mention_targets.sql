-- stage: infer
-- domain: tribal
-- description: The entity or file that each name formatted as code in a document refers to. Ambiguous names are left
--   out.
-- reads: records, page_facts, entity_facts, file_roles
WITH wanted AS (
    SELECT DISTINCT mention, regexp_extract(mention, '[^./]*$') AS name FROM (
        SELECT unnest(mentions) AS mention FROM records WHERE kind != 'instructions'
        UNION ALL
        SELECT text FROM page_facts WHERE kind = 'code'
    )
),
candidates AS (
    SELECT mention, id
    FROM wanted JOIN entity_facts USING (name) JOIN file_roles USING (path)
    WHERE is_source AND kind NOT IN ('file', 'heading') AND CASE
        -- Class.member or package.name
        WHEN contains(mention, '.') THEN ends_with(replace(id, '::', '.'), '.' || regexp_extract(mention, '[^.]*\.[^.]*$')) OR (
            parent = path AND contains('/' || replace(path, '.', '/'), '/' || split_part(mention, '.', -2) || '/')
        )
        -- A plain word set as code is as often a parameter or a value.
        ELSE regexp_matches(mention, '[_A-Z]')
    END
    UNION ALL
    SELECT mention, path
    FROM wanted JOIN file_roles ON regexp_extract(path, '[^/]*$') = regexp_extract(mention, '[^/]*$')
    WHERE role != 'docs' AND ends_with('/' || path, '/' || mention) AND regexp_matches(mention, '[./]')
)
-- Overloads share an id but for the `#2`.
SELECT mention, min(id) AS subject FROM candidates GROUP BY mention HAVING count(DISTINCT regexp_replace(id, '#\d+$', '')) = 1
