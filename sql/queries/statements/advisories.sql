-- gaps: advisories
SELECT concat_ws(': ', severity, what) AS text, evidence[:1] AS evidence, defeaters
FROM security, asked
WHERE kind = 'advisory' AND (package IS NULL OR contains(lower(what || subject), lower(package)))
ORDER BY list_position(['critical', 'high', 'medium', 'low'], severity), what
