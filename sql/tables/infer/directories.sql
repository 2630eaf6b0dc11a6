-- stage: infer
-- domain: structure
-- description: Each directory, with the manifest that makes it a package, and the package that it belongs to.
-- reads: file_roles, packages
WITH RECURSIVE tree (directory) AS (
    SELECT DISTINCT directory_of(path) FROM file_roles
    UNION
    SELECT directory_of(directory) FROM tree WHERE directory <> '.'
),
described AS (
    SELECT directory, manifest, name FROM packages
    UNION ALL
    -- These mark a package too, but are not read.
    SELECT directory_of(path), path, NULL
    FROM file_roles
    WHERE regexp_matches(path, '(^|/)(build\.sbt|mix\.exs|Package\.swift|build\.zig)$')
),
roots AS (
    SELECT
        directory,
        first(manifest ORDER BY name IS NULL, manifest) AS manifest,
        first(name ORDER BY name IS NULL, manifest) AS name
    FROM described
    GROUP BY directory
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
    arg_min(ancestor, distance) FILTER (manifest IS NOT NULL) AS package,
    first(name ORDER BY distance) FILTER (manifest IS NOT NULL) AS package_name
FROM lineage LEFT JOIN roots ON roots.directory = ancestor
GROUP BY lineage.directory
