-- What cuts across most codebases, each with the definitions that have most of its sites, the best of each file first.
WITH topics (topic, kinds) AS (
    VALUES
        ('error handling', ['raise', 'handler']),
        ('configuration', ['setting']),
        ('logging and monitoring', ['log', 'metric', 'span']),
        ('access control', ['access']),
        ('storing data', ['query'])
),
places AS (
    SELECT kind, owner, path FROM sites
    UNION ALL
    SELECT 'query', one.source, one.path FROM (SELECT unnest(uses) AS one FROM models) WHERE one.rule IN ('query', 'sql')
    UNION ALL
    SELECT 'access', handler, split_part(handler, '::', 1) FROM routes WHERE len(guards) > 0
),
owners AS (
    SELECT
        topic, owner, path, count(*) AS sites,
        row_number() OVER (PARTITION BY topic, path ORDER BY count(*) DESC, owner) AS place
    FROM places JOIN topics ON list_contains(kinds, kind) SEMI JOIN (FROM file_roles WHERE is_source) USING (path)
    GROUP BY topic, owner, path
)
SELECT topic, list(owner ORDER BY place, sites DESC, owner)[:$most]
FROM owners
GROUP BY topic
HAVING count(DISTINCT path) > 1
ORDER BY topic
