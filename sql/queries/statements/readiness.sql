-- gaps: releases, test_results, advisories
SELECT concat_ws(': ', upper(verdict[1]) || verdict[2:], subject) || coalesce(' (' || coalesce(reason, nullif(first_few(items), '')) || ')', '') AS text, evidence[:1] AS evidence, defeaters
FROM release_readiness
WHERE verdict <> 'pass'
ORDER BY verdict, subject
