-- A directory's own package comes before a list of requirements beside it, and that before a list of tools.
SELECT directory, ecosystem, manifest, key, alias
FROM (
    SELECT directory, ecosystem, manifest, NULL AS key, NULL AS alias FROM packages
    UNION ALL
    SELECT directory, ecosystem, manifest, key, alias FROM declared_dependencies
)
ORDER BY key IS NOT NULL, regexp_matches(manifest, '(dev|test|doc|lint)[^/]*$'), manifest, key, alias
