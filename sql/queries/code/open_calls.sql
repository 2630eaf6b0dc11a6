-- The calls of an entity, and of what is defined in it, that lead to nothing in the repository.
SELECT rule, sum(len(lines))::BIGINT AS calls, list(DISTINCT name ORDER BY name) FILTER (name <> '') AS names
FROM resolutions
WHERE path = $path AND kind = 'call' AND target IS NULL
    AND ($id = path OR source = $id OR starts_with(source, $id || '.'))
GROUP BY rule
