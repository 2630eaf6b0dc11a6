SELECT format('{}: {}', commits.authored_at::DATE, subject) AS text, 'quoted' AS origin, [commit_pointer(id)] AS evidence
FROM commits JOIN commit_facts ON commit = id
WHERE is_fix AND NOT is_bulk AND NOT regexp_matches(subject, '(?i)\b(typos?|docs?|docstrings?|spelling|lint|comments?|typing|mypy|pyright)\b')
    AND id IN (FROM scope_commits)
ORDER BY position DESC
