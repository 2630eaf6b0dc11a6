-- stage: infer
-- domain: relationships
-- description: The file dependency graph, without line numbers. An edge's weight is log₂ of the number of names used,
--   so that hubs do not dominate and small edits do not change it.
-- reads: file_links
SELECT source, target, is_import, length(bin(greatest(names, 1)))::INTEGER AS weight FROM file_links
