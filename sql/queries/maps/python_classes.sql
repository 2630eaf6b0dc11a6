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
-- A method that passes its call on to a library's of the same name, as through `super()`, overrides that one.
passing AS (
    SELECT DISTINCT source, name FROM resolutions
    WHERE kind = 'call' AND target IS NULL AND ends_with(source, '.' || name) AND ends_with(path, '.py')
),
methods AS (
    SELECT DISTINCT lineage.id, entities.id AS method, entities.name, source IS NOT NULL AS overrides
    FROM lineage JOIN entities ON parent = ancestor AND complexity > 0
    LEFT JOIN passing ON source = entities.id
)
SELECT id, classes.name, path, line, coalesce(names, []), list((method, methods.name, overrides) ORDER BY method)
FROM classes JOIN methods USING (id) LEFT JOIN outside USING (id)
GROUP BY ALL
ORDER BY id
