-- categories: policy
-- reads: policies, license_files
SELECT
    'policy', 'medium', []::VARCHAR[], 'The project states no policy, so only the built-in checks ran.',
    'Add [[policy]] tables to librarian.toml, then: librarian refresh'
WHERE NOT EXISTS (FROM policies)
UNION ALL
SELECT 'policy', 'low', [], 'There is no licence file.', 'Add a LICENSE file, then: librarian refresh'
WHERE NOT EXISTS (FROM license_files)
