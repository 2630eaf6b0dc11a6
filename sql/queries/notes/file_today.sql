-- The file at $path, or else the one that it was last renamed to.
SELECT path, text
FROM contents
WHERE text IS NOT NULL AND path = coalesce(
    (SELECT path FROM contents WHERE path = $path),
    (SELECT arg_max(path, (position, path)) FROM file_history WHERE path_then = $path)
)
