-- What was tried and taken back, and what comments say must stay as it is.
SELECT DISTINCT ON (evidence[1])
    if(kind = 'revert', format('{}: {}', made_on, coalesce(title, quote)), quote) AS text, 'quoted' AS origin, evidence[:1] AS evidence
FROM rationale
WHERE if(kind = 'revert', evidence[1].ref IN (FROM scope_commits), kind = 'comment' AND subject IN (FROM scope_entities))
ORDER BY kind, made_on DESC, evidence[1], subject
