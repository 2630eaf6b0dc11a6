-- Generated files other than lock files, each with the comments at its top.
SELECT path, array_to_string(regexp_extract_all(left(coalesce(text, ''), 1000), '(?m)^\s*(?:#|//|/?\*|--|<!--).*'), chr(10))
FROM files JOIN contents USING (path)
WHERE role = 'generated' AND path NOT IN (SELECT path FROM manifests)
ORDER BY path
