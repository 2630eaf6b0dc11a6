-- `Flask.run`, `app.Flask.run` and `app.py` all name something.
WITH candidates AS (
    SELECT
        entities.*,
        role,
        CASE WHEN kind = 'file' THEN '/' || path
        ELSE '.' || replace(regexp_replace(path, '(/__init__|/index|/mod)?\.\w+$', ''), '/', '.')
            || '.' || regexp_replace(id[length(path) + 3:], '#\d+', '', 'g')
        END AS full_name,
        CASE WHEN kind = 'file' THEN '/' || $name ELSE '.' || $qualified END AS wanted
    FROM entities JOIN files USING (path)
    WHERE lower(name) IN (lower($name), lower(split_part($qualified, '.', -1)), lower(split_part($name, '/', -1)))
)
SELECT * EXCLUDE (role, full_name, wanted), name = $name OR ends_with(full_name, wanted) AS is_exact
FROM candidates
WHERE name = $name OR ends_with(lower(full_name), lower(wanted))
-- A page often has a heading named after the code that it describes. The name means the code.
QUALIFY kind <> 'heading' OR bool_and(kind = 'heading') OVER (PARTITION BY is_exact)
ORDER BY
    list_position(['source', 'config', 'test', 'docs', 'generated', 'vendored'], role),
    kind IN ('field', 'variable', 'heading'), start_line - end_line, id
