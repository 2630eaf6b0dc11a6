-- A view of `sql --all`: each declared dependency on a package that another registered repository publishes.
WITH published AS (
    SELECT repo, ecosystem, key, path, name_line AS line, version, is_private
    FROM manifests JOIN files USING (repo, path)
    WHERE is_package AND key IS NOT NULL AND role NOT IN ('test', 'vendored')
        AND NOT is_beside_product(path) AND NOT regexp_matches(path, '(^|/)_*fixtures?_*/')
    QUALIFY row_number() OVER (PARTITION BY repo, ecosystem, key ORDER BY len(split(path, '/')), path) = 1
),
declared AS (
    SELECT repo, ecosystem, key, name, manifest, line, scope, range, locked
    FROM declared_dependencies JOIN (SELECT repo, path AS manifest, role FROM files) USING (repo, manifest)
    WHERE local_package IS NULL AND role <> 'vendored'
),
-- `key` is already as PyPI, NuGet and Packagist compare names. These spellings also mean one project.
spellings AS (
    SELECT ecosystem, key, CASE ecosystem
        WHEN 'cargo' THEN lower(replace(key, '_', '-'))
        WHEN 'go' THEN regexp_replace(key, '/v\d+$', '')
        WHEN 'cmake' THEN lower(key)
        ELSE key
    END AS project
    FROM (SELECT ecosystem, key FROM published UNION SELECT ecosystem, key FROM declared)
)
SELECT
    declared.repo, published.repo AS publisher, declared.ecosystem, name AS package, scope, range, locked,
    manifest AS path, declared.line,
    published.path AS publisher_path, published.line AS publisher_line, version AS publisher_version
FROM declared
JOIN spellings AS wanted USING (ecosystem, key)
JOIN spellings AS offered USING (ecosystem, project)
JOIN published ON published.ecosystem = declared.ecosystem AND published.key = offered.key
-- No registry has a private package, so only a URL or a path can lead to it.
WHERE published.repo <> declared.repo AND (NOT is_private OR contains(range, '/'))
ORDER BY declared.repo, publisher, package, manifest, published.path
