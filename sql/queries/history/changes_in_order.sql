SELECT position, number, change.status, change.path, change.old_path
FROM (SELECT id AS commit, unnest(changes) AS change, generate_subscripts(changes, 1) AS number FROM commits)
JOIN commit_facts USING (commit)
ORDER BY position, number
