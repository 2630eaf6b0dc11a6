-- reads: library_entries, library_passages
SELECT 'library', if(is_usable, 'low', 'medium'), [id], problem || '.', format('Correct library.yaml:{}', line)
FROM (SELECT *, unnest(problems) AS problem FROM library_entries)
UNION ALL
SELECT
    'library', 'medium', [entry], format('{} is not indexed: {}.', entry, text),
    if(contains(text, ' here') OR contains(text, 'this machine'), 'librarian library fetch ' || entry, 'Correct its location in library.yaml')
FROM library_passages
WHERE number = 0
