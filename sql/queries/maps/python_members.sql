-- The public members of Python classes, each with the lower-case names of the classes that have it.
WITH RECURSIVE classes AS (
    SELECT id, name, path, line FROM entities JOIN files USING (path)
    WHERE entities.kind = 'class' AND ends_with(path, '.py') AND role NOT IN ('test', 'vendored') AND NOT contains(path, '/migrations/')
),
bases AS (SELECT source, name, target FROM resolutions WHERE kind = 'extends' AND source IN (SELECT id FROM classes)),
lineage (id, ancestor, depth) AS (
    SELECT id, id, 0 FROM classes
    UNION
    SELECT id, target, depth + 1 FROM lineage JOIN bases ON source = ancestor WHERE target IS NOT NULL AND depth < 6
)
SELECT member.name, member.id, member.complexity > 0, list_sort(list_distinct(list(lower(classes.name))))
FROM lineage JOIN classes USING (id) JOIN entities AS member ON member.parent = ancestor
WHERE NOT starts_with(member.name, '_') AND member.kind <> 'class' AND NOT contains(member.id, '#')
GROUP BY ALL
ORDER BY 1, 2
