-- Which of some names a type has or inherits, which its subtypes define, and its ancestors outside the repository.
WITH RECURSIVE above (id) AS (
    SELECT $id
    UNION
    SELECT target FROM above JOIN inheritance ON source = id WHERE kind != 'overrides' AND target IS NOT NULL
),
below (id) AS (
    SELECT $id
    UNION
    SELECT source FROM below JOIN inheritance ON target = id WHERE kind != 'overrides'
),
members AS (
    SELECT parent, name FROM entities WHERE list_contains($names::VARCHAR[], name)
)
SELECT
    (SELECT list(name ORDER BY name) FROM members WHERE parent IN (FROM above)),
    (SELECT list(name ORDER BY name) FROM members WHERE parent IN (FROM below)),
    (SELECT list(name ORDER BY name) FROM resolutions WHERE kind = 'extends' AND target IS NULL AND source IN (FROM above))
