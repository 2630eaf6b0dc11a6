-- The share of the project's own code files that were parsed whole.
SELECT coalesce(avg((skipped IS NULL AND depth <> 'text' AND path NOT IN (SELECT path FROM parse_problems))::INTEGER), 1)
FROM files
WHERE is_code AND role NOT IN ('generated', 'vendored')
