SELECT
    format('{}: {} (complexity {}, {})', name_of(subject), first_few(issues, most := 5), complexity, counted(lines, 'line')) AS text,
    evidence[:1] AS evidence
FROM quality
WHERE kind NOT IN ('system', 'component', 'file') AND len(issues) > 0 AND subject IN (FROM scope_entities)
ORDER BY len(issues) DESC, complexity DESC, subject
