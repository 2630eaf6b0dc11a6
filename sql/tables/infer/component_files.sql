-- stage: infer
-- domain: structure
-- description: The one component that each file belongs to.
-- reads: components
SELECT unnest(paths) AS path, id AS component FROM components
