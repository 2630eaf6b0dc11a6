-- gaps: policy
SELECT format('Breaks {}: {}', policy, detail) AS text, evidence[:1] AS evidence
FROM compliance, asked
WHERE verdict = 'fail' AND (is_whole OR file_of(subject) IN (FROM scope_files))
ORDER BY policy, subject, detail
