-- stage: infer
-- domain: structure
-- description: Each directory, with the manifest that makes it a package, and the package that it belongs to.
-- reads: files
WITH RECURSIVE tree (directory) AS (
    SELECT DISTINCT directory_of(path) FROM files
    UNION
    SELECT directory_of(directory) FROM tree WHERE directory <> '.'
),
manifests AS (
    SELECT directory_of(path) AS directory, min(path) AS manifest
    FROM files
    WHERE regexp_matches(
        path,
        '(^|/)(pyproject\.toml|setup\.py|package\.json|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|build\.sbt'
        || '|composer\.json|mix\.exs|Package\.swift|build\.zig|[^/]+\.(csproj|gemspec))$'
    )
    GROUP BY ALL
),
lineage (directory, ancestor, distance) AS (
    SELECT directory, directory, 0 FROM tree
    UNION ALL
    SELECT directory, directory_of(ancestor), distance + 1 FROM lineage WHERE ancestor <> '.'
)
SELECT
    lineage.directory,
    min(ancestor) FILTER (distance = 1) AS parent,
    list(ancestor ORDER BY distance) AS lineage,
    min(manifest) FILTER (distance = 0) AS manifest,
    arg_min(ancestor, distance) FILTER (manifest IS NOT NULL) AS package
FROM lineage LEFT JOIN manifests ON manifests.directory = ancestor
GROUP BY lineage.directory
