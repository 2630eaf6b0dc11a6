-- A decision record is left out: the rationale map quotes it, with whether it still stands.
SELECT path, language
FROM files
WHERE role = 'docs' AND skipped IS NULL AND path NOT IN (SELECT path FROM records WHERE kind = 'decision')
