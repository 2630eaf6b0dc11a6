-- Each method of some languages that is overridden outside tests, with what overrides it.
SELECT target, list(DISTINCT source ORDER BY source)
FROM resolutions JOIN files USING (path)
WHERE kind = 'overrides' AND target IS NOT NULL AND role <> 'test' AND list_contains($languages::VARCHAR[], language)
GROUP BY target
