-- stage: infer
-- domain: relationships
-- description: Each imported module: `resolved` with the file that it leads to, `outside` the repository, or `unresolved`.
--   A package of several files has a row for each one that is used.
-- reads: resolutions
SELECT path, lines[1] AS line, name AS module, rule AS status, target AS target_path
FROM resolutions
WHERE kind = 'module'
