-- Each table, the classes that give it its columns, and the folder of its migrations or else of its framework's.
WITH RECURSIVE lineage (model, ancestor) AS (
    SELECT model, model FROM models
    UNION
    SELECT model, target FROM lineage JOIN inheritance ON source = ancestor WHERE kind = 'extends' AND target IS NOT NULL
)
SELECT
    name, model, framework, path, line, columns,
    coalesce((SELECT list(ancestor) FROM lineage WHERE lineage.model = models.model), []) AS lineage,
    coalesce(
        directory_of(migrations[-1].path),
        min(directory_of(migrations[-1].path)) OVER (PARTITION BY path),
        min(directory_of(migrations[-1].path)) OVER (PARTITION BY framework)
    ) AS folder
FROM models JOIN file_roles USING (path)
WHERE role NOT IN ('test', 'docs')
ORDER BY path, line
