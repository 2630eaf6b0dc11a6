-- categories: ownership
-- reads: code_owners, git_files
SELECT
    'ownership', 'medium', [source],
    format('{} skips {} {}: {}.', source, if(count(*) = 1, 'line', 'lines'), array_to_string(list(line ORDER BY line)[:10], ', '), problem),
    'Correct ' || source
FROM code_owners
WHERE problem IS NOT NULL
GROUP BY source, problem
UNION ALL
SELECT 'ownership', 'low', [], 'No owners are declared.', 'Add .github/CODEOWNERS'
WHERE NOT EXISTS (FROM git_files WHERE ends_with(path, 'CODEOWNERS'))
