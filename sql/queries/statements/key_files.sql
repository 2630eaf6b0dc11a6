SELECT format('{} is used by {}', path, counted(fan_in, 'file')) AS text, [whole_file(path)] AS evidence
FROM file_ranks SEMI JOIN scope_files USING (path)
WHERE fan_in > 0
ORDER BY rank
