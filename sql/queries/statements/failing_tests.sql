-- gaps: test_results
SELECT format('{} {} in the imported results', name, if(outcome = 'error', 'had an error', outcome)) AS text, evidence
FROM test_results
WHERE outcome IN ('failed', 'error')
ORDER BY suite, name
