-- stage: infer
-- domain: structure
-- description: Each file's role, and whether it is the project's own code. Ordinary edits do not change this table, so
--   they do not rerun the graph algorithms that read it.
-- reads: files
SELECT
    path, role, is_code AND skipped IS NULL AS is_code, is_code AND skipped IS NULL AND role = 'source' AS is_source,
    language AS written_in
FROM files
