-- gaps: findings
SELECT concat_ws('; ', what, labelled('reached from', reached_from)) AS text, evidence[:1] AS evidence, defeaters
FROM security
WHERE if(kind = 'finding', subject IN (FROM scope_files), kind IN ('dangerous call', 'unsafe setting') AND subject IN (FROM scope_entities))
ORDER BY len(reached_from) = 0, kind, subject, what, evidence
