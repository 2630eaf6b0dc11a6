SELECT format('{}: {}', name_of(subject), what) AS text, evidence[:1] AS evidence
FROM observability
WHERE kind = 'silent handler' AND subject IN (FROM scope_entities)
ORDER BY subject, evidence
