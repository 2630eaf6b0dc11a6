-- categories: language
-- reads: files
SELECT
    'language', 'medium', list(path ORDER BY path),
    format(
        'Files in {} have no grammar here, so they are searched as text.',
        string_agg(DISTINCT language, ', ' ORDER BY language)
    ),
    'librarian map language_coverage'
FROM files
WHERE is_code AND depth = 'text' AND skipped IS NULL
HAVING count(*) > 0
