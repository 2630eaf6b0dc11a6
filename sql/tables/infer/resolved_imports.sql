-- stage: infer
-- domain: relationships
-- description: Each imported module: `resolved` to a file, `outside` the repository, or `unresolved`. A package of
--   several files has a row for each file that is used.
-- reads: resolutions
SELECT path, lines[1] AS line, name AS module, rule AS status, target AS target_path
FROM resolutions
WHERE kind = 'module'
