SELECT format('{} import each other: {}', counted(max(cycle_files), 'file'), first_few(list(path ORDER BY rank))) AS text, [whole_file(cycle)] AS evidence
FROM file_ranks
WHERE cycle IN (SELECT cycle FROM file_ranks SEMI JOIN scope_files USING (path))
GROUP BY cycle
ORDER BY max(cycle_files) DESC, cycle
