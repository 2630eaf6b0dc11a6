-- missing: No page says how to contribute.
-- action: Add CONTRIBUTING.md
SELECT concat_ws(', ', 'Read ' || path, 'on ' || first_few(list(name ORDER BY line) FILTER (kind = 'heading'), most := 6)) AS text, [whole_file(path)] AS evidence
FROM entities
WHERE path IN (SELECT path FROM guide_passages) AND regexp_matches(path, '(?i)contribut|hacking|develop|style|convention|guideline')
GROUP BY path
ORDER BY NOT regexp_matches(path, '(?i)contribut'), len(split(path, '/')), path
