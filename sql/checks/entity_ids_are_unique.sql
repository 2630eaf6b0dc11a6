-- step: entities
-- blocking: yes
-- description: Every other table joins on an entity's id, so no two may share one.
SELECT id, count(*) AS entities FROM entities GROUP BY id HAVING count(*) > 1
