-- categories: branches
-- reads: branches
SELECT 'branches', 'high', []::VARCHAR[], 'Git cannot list the branches and tags: ' || summary, 'git fsck'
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
