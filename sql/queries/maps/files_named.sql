-- The project's own files whose paths match $pattern, with why each has no text if it has none.
SELECT path, contents.text_hash, contents.skipped
FROM files JOIN contents USING (path)
WHERE role <> 'vendored' AND regexp_matches(path, $pattern) AND coalesce(contents.skipped, '') NOT LIKE '%link%'
