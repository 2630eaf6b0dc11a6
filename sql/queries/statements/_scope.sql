-- Wraps each of the other files. One gives `text` and `evidence`, and optionally `origin` and `defeaters`, best row first.
-- In its header, `missing` and `action` are the gap to report when it has no rows, and `gaps` lists the categories of
-- the index's gaps that bear on it.
WITH asked AS (
    SELECT $is_whole::BOOLEAN AS is_whole, $ids::VARCHAR[] AS ids, $package::VARCHAR AS package
),
scope_files AS (
    SELECT path FROM file_roles
    WHERE if($is_whole, is_source AND NOT is_example(path), path IN (SELECT unnest($files::VARCHAR[])))
),
-- With definitions as the target, they and their members. Otherwise all that the files define.
scope_entities AS (
    SELECT id FROM entities SEMI JOIN scope_files USING (path)
    WHERE len($ids::VARCHAR[]) = 0 OR list_bool_or([starts_with(id || '.', own || '.') FOR own IN $ids::VARCHAR[]])
),
scope_commits AS (
    SELECT commit FROM file_history SEMI JOIN scope_files USING (path)
    WHERE $commits::VARCHAR[] IS NULL OR list_contains($commits::VARCHAR[], commit)
)
FROM ({statement} LIMIT $most)
