-- stage: infer
-- domain: relationships
-- description: The graph of files, without lines. The weight grows by one each time the number of names used doubles, so
--   that a hub does not outweigh all else and few edits change it.
-- reads: file_links
SELECT source, target, is_import, length(bin(greatest(names, 1)))::INTEGER AS weight FROM file_links
