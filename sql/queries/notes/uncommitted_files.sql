-- The text files with this ending that no known commit has. In a shallow clone, that can be all of them.
SELECT path
FROM contents ANTI JOIN file_history USING (path)
WHERE text IS NOT NULL AND ends_with(path, $ending)
ORDER BY path
