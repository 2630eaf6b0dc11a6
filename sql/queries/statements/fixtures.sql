SELECT
    format('Shared by {}: {}', counted(count(DISTINCT resolutions.path), 'test file'), first_few(list(DISTINCT shared.name ORDER BY shared.name))) AS text,
    [whole_file(shared.path)] AS evidence
FROM resolutions
JOIN entities AS shared ON shared.id = target AND shared.path <> resolutions.path AND shared.kind IN ('function', 'class', 'struct')
JOIN file_roles ON file_roles.path = shared.path AND role = 'test'
GROUP BY shared.path
HAVING count(DISTINCT resolutions.path) > 1
ORDER BY count(DISTINCT resolutions.path) DESC, shared.path
