-- stage: infer
-- domain: structure
-- description: Every entity of the graph: files and definitions, and routes, tables, columns and settings.
-- reads: entities, app_entities
-- view: yes
FROM entities UNION ALL SELECT * EXCLUDE (alias, twin) FROM app_entities
