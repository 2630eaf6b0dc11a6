-- Imports that leave the repository, or lead from one of its packages to another.
SELECT imported.path, line, module, status = 'outside', language, own.lineage
FROM resolved_imports AS imported
JOIN files USING (path)
JOIN directories AS own ON own.directory = directory_of(imported.path)
LEFT JOIN (SELECT path AS target_path, package FROM files JOIN directories ON directory = directory_of(path)) AS other USING (target_path)
WHERE role <> 'vendored' AND (status = 'outside' OR (target_path IS NOT NULL AND other.package IS DISTINCT FROM own.package))
ORDER BY ALL
