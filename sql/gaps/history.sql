-- reads: head, git_files, releases, branches
SELECT category, severity, []::VARCHAR[], missing, action
FROM head, LATERAL (VALUES
    (NOT is_repository, 'history', 'high', 'This folder is not a git repository, so it has no history.', 'git init'),
    (is_repository AND commit IS NULL, 'history', 'high', 'There are no commits yet.', 'git commit'),
    (len(boundary) > 0, 'history', 'high', 'The clone is shallow, so older commits are missing.', 'git fetch --unshallow'),
    (
        is_filtered AND is_partial AND NOT is_treeless, 'history', 'medium',
        'The clone is partial, so a file that was renamed and edited at once may look new.', 'Clone again without --filter'
    ),
    (
        is_filtered AND is_treeless, 'history', 'high',
        'The clone is treeless, so it does not show which files a commit changed.', 'Clone again without --filter'
    ),
    (
        NOT is_filtered AND is_partial AND NOT is_treeless, 'history', 'medium',
        'Git cannot read some old versions of files, so a file that was renamed and edited at once may look new.', 'git fsck'
    ),
    (
        NOT is_filtered AND is_treeless, 'history', 'high',
        'Git cannot read some old commits or folders, so what those commits changed is unknown.', 'git fsck'
    ),
    (
        commit IS NOT NULL AND NOT EXISTS (FROM releases), 'releases', 'low',
        'No version tag is reachable from HEAD, so releases are unknown.', 'git fetch --tags'
    )
) AS cases (applies, category, severity, missing, action)
WHERE applies
UNION ALL
SELECT 'history', 'medium', [], format('{} is not read: {}.', path, skipped), 'Make it an ordinary file that is indexed'
FROM git_files
WHERE skipped IS NOT NULL AND NOT ends_with(path, 'CODEOWNERS')
UNION ALL
SELECT 'branches', 'high', [], 'Git cannot list the branches and tags: ' || summary, 'git fsck'
FROM branches
WHERE state = 'unreadable'
UNION ALL
SELECT
    'branches', 'low', list(name ORDER BY name),
    'Only the 100 latest branches, of up to 500 commits each, are read. Changes on the branches named here are unknown.',
    'git fetch --prune'
FROM branches
WHERE state = 'unread'
HAVING count(*) > 0
