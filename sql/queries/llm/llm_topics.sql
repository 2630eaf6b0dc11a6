-- What cuts across most codebases, each with the definitions that have most of its sites, the best of each file first.
WITH topics (topic, kinds) AS (
    VALUES
        ('error handling', ['raise', 'handler']),
        ('configuration', ['setting']),
        ('logging and monitoring', ['log', 'metric', 'span']),
        ('access control', ['access']),
        ('storing data', ['model', 'table', 'sql'])
),
owners AS (
    SELECT
        topic, owner, path, count(*) AS sites,
        row_number() OVER (PARTITION BY topic, path ORDER BY count(*) DESC, owner) AS place
    FROM sites JOIN topics ON list_contains(kinds, kind) SEMI JOIN (FROM file_roles WHERE is_source) USING (path)
    GROUP BY topic, owner, path
)
SELECT topic, list(owner ORDER BY place, sites DESC, owner)[:$most]
FROM owners
GROUP BY topic
HAVING count(DISTINCT path) > 1
ORDER BY topic
