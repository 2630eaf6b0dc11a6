-- gaps: history
SELECT
    format('{}, {}: {}', commits.authored_at::DATE, author_name, subject) AS text, 'quoted' AS origin, [commit_pointer(id)] AS evidence
FROM commits JOIN commit_facts ON commit = id
WHERE NOT is_bulk AND id IN (FROM scope_commits)
ORDER BY position DESC
