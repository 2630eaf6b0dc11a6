-- categories: skipped
-- reads: files
SELECT 'skipped', 'low', list(path ORDER BY path), format('Not indexed: {}.', skipped), 'librarian status'
FROM files
WHERE skipped IS NOT NULL
GROUP BY skipped
