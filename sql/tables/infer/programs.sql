-- stage: infer
-- domain: structure
-- description: The commands that manifests install, such as console scripts and `bin` entries, with the file that each runs.
-- reads: packages, file_roles
SELECT entry.name, entry.path, [span(entry.manifest, entry.line, entry.line), whole_file(entry.path)] AS evidence
FROM (SELECT unnest(entry_points) AS entry FROM packages)
JOIN file_roles ON file_roles.path = entry.manifest
WHERE entry.is_program AND role NOT IN ('test', 'vendored')
