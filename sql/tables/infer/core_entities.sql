-- stage: infer
-- domain: semantics
-- description: Each component's most important functions and types, ranked, at most 500. `is_key` marks the first ten
--   top-level definitions, and `is_core` also marks the first ten members. Only the component's own files count, and
--   counts are bucketed by log₂, so small edits rarely reorder results. Files with a package comment are listed with no
--   rank. `opening` is the first paragraph of a key entity's doc or of a package comment.
-- reads: entity_facts, cross_file_uses, call_rules, component_files, file_roles
WITH own AS (
    SELECT id, name, path, parent, component, kind, complexity, doc <> '' AS has_doc, visibility = 'public' AS is_public
    FROM entity_facts JOIN component_files USING (path) SEMI JOIN (FROM file_roles WHERE is_source) USING (path)
    WHERE kind NOT IN ('file', 'field', 'prototype', 'module', 'namespace') AND regexp_matches(name, '[\pL$_]')
),
used AS (
    SELECT target AS id, count(DISTINCT uses.path) AS users, bool_or(uses.kind = 'export') AS is_exported
    FROM cross_file_uses AS uses JOIN component_files USING (path) JOIN own ON own.id = target AND own.component = component_files.component
    WHERE own.path <> uses.path AND (uses.kind <> 'call' OR rule IN (SELECT rule FROM call_rules WHERE confident))
    GROUP BY target
),
inner_parts AS (
    SELECT parent AS id, sum(greatest(complexity, 1)) AS branches FROM own GROUP BY parent
),
scored AS (
    SELECT
        id, name, path, component, parent = path AS is_top,
        -- The number of binary digits. What is used by many and holds much logic comes first.
        2 * coalesce(length(bin(users)), 0) + length(bin((complexity + coalesce(branches, 0) + 1)::BIGINT))
            + has_doc::INTEGER + 2 * coalesce(is_exported, false)::INTEGER + 3 * is_public::INTEGER AS score
    FROM own LEFT JOIN used USING (id) LEFT JOIN inner_parts USING (id)
    -- Not what is local to a function, nor a variable that only its own file uses.
    WHERE parent NOT IN (SELECT id FROM own WHERE complexity > 0)
        AND (kind NOT IN ('variable', 'constant') OR (parent = path AND users > 0))
    -- One of each set of overloads.
    QUALIFY row_number() OVER (PARTITION BY path, parent, name ORDER BY score DESC, id) = 1
),
-- Each doubling of the better ones in its file costs a point, and of those with its name two, so that the first differ.
spread AS (
    SELECT * REPLACE (
        score - length(bin(row_number() OVER (PARTITION BY path, is_top ORDER BY score DESC, id)))
            - 2 * length(bin(row_number() OVER (PARTITION BY component, name, is_top ORDER BY score DESC, id))) AS score
    )
    FROM scored
),
ranked AS (
    SELECT
        id, component,
        row_number() OVER (PARTITION BY component ORDER BY score DESC, is_top DESC, id)::INTEGER AS rank,
        row_number() OVER (PARTITION BY component, is_top ORDER BY score DESC, id) <= 10 AS is_core,
        is_core AND is_top AS is_key
    FROM spread
    QUALIFY rank <= 500 OR is_core
    UNION ALL
    SELECT id, component, NULL, false, false
    FROM entity_facts JOIN component_files USING (path) SEMI JOIN (FROM file_roles WHERE is_source) USING (path)
    WHERE kind = 'file' AND doc <> '' AND (
        regexp_matches(name, '^(__init__\.py|doc\.go|(mod|lib)\.rs|index\.[cm]?[jt]sx?|package-info\.java)$') OR starts_with(doc, 'Package ')
    )
)
SELECT id, name, path, component, rank, is_core, is_key, CASE WHEN is_key OR rank IS NULL THEN nullif(opening_of(doc), '') END AS opening
FROM ranked JOIN entity_facts USING (id)
