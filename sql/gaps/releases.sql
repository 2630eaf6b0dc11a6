-- categories: releases
-- reads: head, releases
SELECT 'releases', 'low', []::VARCHAR[], 'No version tag is reachable from HEAD, so releases are unknown.', 'git fetch --tags'
FROM head
WHERE commit IS NOT NULL AND NOT EXISTS (FROM releases)
