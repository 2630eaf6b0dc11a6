-- gaps: coverage
SELECT format('{}: {}, complexity {}', name_of(subject), status, complexity) AS text, evidence[:1] AS evidence
FROM test_coverage
WHERE status IN ('not run', 'partly run', 'no known test') AND subject IN (FROM scope_entities)
    AND evidence[1].end_line > evidence[1].line  -- One line is a declaration, or has little to test
ORDER BY status = 'partly run', len(defeaters) > 0, complexity DESC, subject
