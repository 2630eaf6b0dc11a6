-- stage: extract
-- domain: structure
-- description: `entities` without line numbers, so moving code does not rerun the steps that read it. Docs are cut to
--   their first 1,000 characters.
-- reads: entities
-- per_file: path from entities
SELECT id, name, kind, path, parent, visibility, complexity, language, left(doc, 1000) AS doc FROM entities
