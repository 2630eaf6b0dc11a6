-- stage: infer
-- domain: relationships
-- description: What each file uses of other files. It omits lines and enclosing functions, so only an edit that adds
--   or drops a name changes it.
-- reads: resolutions
-- per_file: path from resolutions
SELECT DISTINCT path, target, kind, rule FROM resolutions WHERE NOT starts_with(target, path || '::')
