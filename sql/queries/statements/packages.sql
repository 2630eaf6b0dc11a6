-- missing: No manifest declares a dependency.
-- action: Commit the manifest, then: librarian refresh
-- gaps: manifest, lock_file
SELECT
    concat_ws(', ', concat_ws(' ', target, nullif(range, '')), 'locked at ' || locked, status, scope, counted(uses, 'import')) AS text,
    evidence[:1] AS evidence
FROM dependency, asked
WHERE kind = 'package' AND CASE
    WHEN package IS NOT NULL THEN target = package
    WHEN is_whole THEN NOT is_example(subject)
    ELSE subject IN (FROM scope_files) OR target IN (SELECT target FROM dependency WHERE kind = 'package_import' AND subject IN (FROM scope_files))
END
ORDER BY is_example(subject), role <> 'source', uses DESC, target, subject
