SELECT format('{}: {}', what, coalesce(labelled('guarded by', guards), 'no guard was found')) AS text, evidence
FROM security
WHERE kind = 'route' AND subject IN (FROM scope_entities)
ORDER BY len(guards) > 0, starts_with(what, 'GET '), what, subject
