-- gaps: branches
SELECT
    concat_ws('; ', format('{} {} by {} changes {}', kind, subject, first_few(authors), first_few(paths)), labelled('overlaps', branches)) AS text,
    evidence, defeaters
FROM agent_coordination, asked
WHERE kind IN ('branch', 'worktree') AND state = 'active' AND len(paths) > 0
    AND (is_whole OR list_has_any(paths, (SELECT list(path) FROM scope_files)))
ORDER BY len(branches) DESC, last_at DESC, subject
