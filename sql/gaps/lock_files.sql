-- categories: lock_file
-- reads: declared_dependencies, file_roles
SELECT
    'lock_file', 'low', list(manifest ORDER BY manifest),
    'No lock file covers some manifests, so the versions in use are unknown.',
    'Commit the package manager''s lock file, then: librarian refresh'
FROM (
    SELECT manifest
    FROM declared_dependencies JOIN file_roles ON path = manifest
    -- In the others a manifest names the very version.
    WHERE role = 'config' AND ecosystem IN ('pypi', 'npm', 'cargo', 'rubygems', 'composer') AND local_package IS NULL
    GROUP BY manifest
    HAVING count(locked) = 0
)
HAVING count(*) > 0
