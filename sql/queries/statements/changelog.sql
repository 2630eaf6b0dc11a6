-- missing: No changelog was found.
-- action: Add CHANGELOG.md
SELECT
    'Changelog' || coalesce(', whose first section is ' || arg_min(title, line), '') AS text, [span(path, min(line), NULL)] AS evidence
FROM records
WHERE kind = 'changelog'
GROUP BY path
ORDER BY len(split(path, '/')), path
