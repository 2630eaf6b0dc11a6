SELECT format('{} is at {}', name, version) AS text, [whole_file(path)] AS evidence
FROM manifests
WHERE is_package AND name IS NOT NULL AND version IS NOT NULL AND NOT is_example(path)
ORDER BY len(split(path, '/')), path
