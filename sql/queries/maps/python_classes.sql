-- Each Python class with the last names of its bases outside the repository, and its methods, inherited ones included.
WITH RECURSIVE classes AS (
    SELECT id, name, path, line FROM entities JOIN files USING (path)
    WHERE entities.kind = 'class' AND ends_with(path, '.py') AND role NOT IN ('test', 'vendored') AND NOT contains(path, '/migrations/')
),
bases AS (SELECT source, name, target FROM resolutions WHERE kind = 'extends' AND source IN (SELECT id FROM classes)),
lineage (id, ancestor, depth) AS (
    SELECT id, id, 0 FROM classes
    UNION
    SELECT id, target, depth + 1 FROM lineage JOIN bases ON source = ancestor WHERE target IS NOT NULL AND depth < 6
),
outside AS (
    SELECT id, list_sort(list_distinct(list(regexp_extract(name, '(\w+)(\[.*)?$', 1)))) AS names
    FROM lineage JOIN bases ON source = ancestor AND target IS NULL
    GROUP BY id
),
methods AS (
    SELECT lineage.id, name, arg_min(entities.id, (depth, entities.id)) AS method
    FROM lineage JOIN entities ON parent = ancestor AND complexity > 0
    GROUP BY ALL
)
SELECT id, classes.name, path, line, coalesce(names, []), list([method, methods.name] ORDER BY method)
FROM classes JOIN methods USING (id) LEFT JOIN outside USING (id)
GROUP BY ALL
ORDER BY id
