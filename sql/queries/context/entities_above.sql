-- What holds an entity, from its file inwards.
WITH RECURSIVE nearby AS MATERIALIZED (
    SELECT id, parent FROM entities
),
above (id, distance) AS (
    SELECT parent, 1 FROM nearby WHERE id = $id
    UNION ALL
    SELECT parent, distance + 1 FROM above JOIN nearby USING (id) WHERE distance < 100
)
SELECT id FROM above WHERE id IS NOT NULL ORDER BY distance DESC
