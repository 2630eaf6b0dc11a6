SELECT format('{} is {}', target, if(status = 'unused', 'declared, but no use is found', 'imported, but not declared')) AS text, evidence[:1] AS evidence
FROM dependency
WHERE kind = 'package' AND status IN ('undeclared', 'unused') AND role = 'source' AND NOT is_example(subject)
ORDER BY status, target, subject
