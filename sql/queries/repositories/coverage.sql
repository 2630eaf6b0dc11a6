-- The share of the project's own code files that were parsed whole, and with $resolved, whose calls are resolved.
-- Nearly every project has a few shell scripts, which call no function of it.
SELECT
    coalesce(avg((
        skipped IS NULL AND depth <> 'text' AND (depth = 'resolved' OR NOT $resolved OR language = 'bash')
        AND path NOT IN (SELECT path FROM parse_problems)
    )::INTEGER), 1)
FROM files
WHERE is_code AND role NOT IN ('generated', 'vendored')
