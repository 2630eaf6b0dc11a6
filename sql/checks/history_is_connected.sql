-- step: commits
-- blocking: no
-- description: Each commit's parents are indexed too.
SELECT id, parent
FROM (SELECT id, unnest(parents) AS parent FROM commits)
WHERE parent NOT IN (SELECT id FROM commits)
