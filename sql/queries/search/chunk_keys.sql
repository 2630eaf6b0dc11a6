-- A key for each file that is searched, which covers all that its chunks depend on.
SELECT path, md5(concat_ws(' ', $version, text_hash, language, path))
FROM files
WHERE skipped IS NULL
ORDER BY path
