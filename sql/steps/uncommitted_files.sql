-- The files with this ending that no commit has yet. Those called $name come first.
SELECT path, text
FROM contents
WHERE text IS NOT NULL AND path IN (
    SELECT path FROM contents ANTI JOIN file_history USING (path)
    WHERE ends_with(path, $ending)
    ORDER BY string_split(path, '/')[-1] = $name DESC, path
    LIMIT $most
)
ORDER BY path
