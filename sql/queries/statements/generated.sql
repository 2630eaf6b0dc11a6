SELECT format('{} generated in {}', counted(count(*), 'file'), directory_of(path)) AS text, [whole_file(min(path))] AS evidence
FROM file_roles
WHERE role = 'generated'
GROUP BY directory_of(path)
ORDER BY count(*) DESC, min(path)
