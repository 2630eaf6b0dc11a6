-- stage: infer
-- domain: structure
-- description: Each file's role, whether it is the project's own code, and whether its calls are resolved. Ordinary
--   edits do not change this table, so they do not rerun the steps that read it.
-- reads: files
-- per_file: path from files
SELECT
    path, role, is_code AND skipped IS NULL AS is_code, is_code AND skipped IS NULL AND role = 'source' AS is_source,
    language AS written_in, depth = 'resolved' AS has_calls, skipped IS NULL AS is_indexed
FROM files
