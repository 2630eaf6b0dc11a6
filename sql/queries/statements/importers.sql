SELECT format('Imports {}', target) AS text, evidence
FROM dependency LEFT JOIN file_ranks ON path = subject, asked
WHERE kind = 'package_import' AND target = package
ORDER BY role <> 'source', is_example(subject), rank, subject
