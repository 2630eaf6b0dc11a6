-- step: entities
-- blocking: yes
-- description: Entity ids are unique, since other tables join on them.
SELECT id, count(*) AS entities FROM entities GROUP BY id HAVING count(*) > 1
