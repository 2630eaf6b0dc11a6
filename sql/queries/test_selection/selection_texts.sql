-- The files that may hold tests or their set-up. Rust keeps tests beside the code.
SELECT path, text
FROM contents JOIN files USING (path)
WHERE is_code AND text IS NOT NULL AND (role = 'test' OR language = 'rust')
