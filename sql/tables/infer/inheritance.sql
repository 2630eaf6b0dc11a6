-- stage: infer
-- domain: relationships
-- description: What each type `extends` and `implements`, and what each method `overrides` in any ancestor. An external
--   base type has a name and no target.
-- reads: resolutions
SELECT DISTINCT source, kind, name, target, type AS owner
FROM resolutions
WHERE kind IN ('extends', 'implements', 'overrides')
