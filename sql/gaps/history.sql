-- reads: head
SELECT 'history', severity, []::VARCHAR[], missing, action
FROM head, LATERAL (VALUES
    (NOT is_repository, 'high', 'This folder is not a git repository, so it has no history.', 'git init'),
    (is_repository AND commit IS NULL, 'high', 'There are no commits yet.', 'git commit'),
    (len(boundary) > 0, 'high', 'The clone is shallow, so older commits are missing.', 'git fetch --unshallow'),
    (
        is_partial, 'medium', 'The clone is partial, so a file that was renamed and edited at once looks new.',
        'Clone again without --filter'
    )
) AS cases (applies, severity, missing, action)
WHERE applies
