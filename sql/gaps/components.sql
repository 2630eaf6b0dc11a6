-- categories: components
-- reads: components
SELECT
    'components', 'medium', list(id ORDER BY id), 'Some components that librarian.toml names match no file.',
    'Correct their patterns under [components.paths], then: librarian refresh'
FROM components
WHERE files = 0
HAVING count(*) > 0
