-- categories: history
-- reads: head, git_files
SELECT 'history', severity, []::VARCHAR[], missing, action
FROM head, LATERAL (VALUES
    (NOT is_repository, 'high', 'This folder is not a git repository, so it has no history.', 'git init'),
    (is_repository AND commit IS NULL, 'high', 'There are no commits yet.', 'git commit'),
    (len(boundary) > 0, 'high', 'The clone is shallow, so older commits are missing.', 'git fetch --unshallow'),
    (
        is_filtered AND is_partial AND NOT is_treeless, 'medium',
        'The clone is partial, so a file that was renamed and edited at once may look new.', 'Clone again without --filter'
    ),
    (
        is_filtered AND is_treeless, 'high',
        'The clone is treeless, so it does not show which files a commit changed.', 'Clone again without --filter'
    ),
    (
        NOT is_filtered AND is_partial AND NOT is_treeless, 'medium',
        'Git cannot read some old versions of files, so a file that was renamed and edited at once may look new.', 'git fsck'
    ),
    (
        NOT is_filtered AND is_treeless, 'high',
        'Git cannot read some old commits or folders, so what those commits changed is unknown.', 'git fsck'
    )
) AS cases (applies, severity, missing, action)
WHERE applies
UNION ALL
SELECT 'history', 'medium', [], format('{} is not read: {}.', path, skipped), 'Make it an ordinary file that is indexed'
FROM git_files
WHERE skipped IS NOT NULL AND NOT ends_with(path, 'CODEOWNERS')
