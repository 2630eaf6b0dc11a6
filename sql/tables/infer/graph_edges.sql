-- stage: infer
-- domain: relationships
-- description: Every edge of the graph: resolved names, and the edges made by strings and conventions. Only the latter
--   carry their confidence. That of a call is in `call_rules`.
-- reads: resolutions, app_edges
-- view: yes
FROM resolutions UNION ALL BY NAME FROM app_edges
