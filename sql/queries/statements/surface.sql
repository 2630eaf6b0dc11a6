SELECT concat_ws('; ', format('Public {} {}', kind, name), labelled('called by', names_of(clients))) AS text, evidence[:1] AS evidence
FROM api
WHERE subject IN (FROM scope_entities)
ORDER BY kind IN ('export', 'symbol'), len(clients) DESC, used_by DESC, subject, name
