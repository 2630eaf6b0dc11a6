-- categories: library
-- reads: library_entries, library_passages
SELECT 'library', if(is_usable, 'low', 'medium'), [id], problem || '.', format('Correct library.yaml:{}', line)
FROM (SELECT *, unnest(problems) AS problem FROM library_entries)
UNION ALL
SELECT
    'library', 'medium', [entry],
    -- The location is named, since fetching is a person's leave to read whatever the repository has put there.
    format('{} is not indexed: {}.', concat_ws(' at ', entry, location), text),
    if(ends_with(text, 'on this machine'), 'librarian library fetch ' || entry, 'Correct its location in library.yaml')
FROM library_passages
WHERE number = 0
