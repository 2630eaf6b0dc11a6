-- stage: infer
-- domain: structure
-- description: Each file and whether it is the project's own code. Editing a file changes nothing here, so the graph
--   algorithms that read this are skipped.
-- reads: files
SELECT
    path, role, is_code AND skipped IS NULL AS is_code, is_code AND skipped IS NULL AND role = 'source' AS is_source,
    language AS written_in
FROM files
