-- stage: infer
-- domain: relationships
-- description: Each dependency that a manifest declares, with its range and the version that a lock file holds.
-- reads: manifests, packages, directories
WITH written AS (
    SELECT path AS manifest, directory, ecosystem, unnest(dependencies, recursive := true) FROM manifests
),
above AS (
    SELECT directory, unnest(lineage) AS ancestor, generate_subscripts(lineage, 1) AS distance FROM directories
),
-- A workspace may set the version, or in a Gradle catalog the whole name, for the manifests under it.
managed AS (
    SELECT
        manifest, own.directory, own.ecosystem, own.key,
        first({key: central.key, name: central.name, range: central.range} ORDER BY distance, central.line, central.range) AS central
    FROM written AS own
    JOIN above USING (directory)
    JOIN (SELECT * EXCLUDE (manifest), unnest([key, alias]) AS called FROM written WHERE scope = 'managed') AS central
        ON central.directory = ancestor AND central.ecosystem = own.ecosystem AND called = own.key
    WHERE own.range = ''
    GROUP BY ALL
),
declared AS (
    SELECT
        manifest, directory, ecosystem,
        coalesce(central.name, written.name) AS name,
        coalesce(central.key, written.key) AS key,
        nullif(min(alias), '') AS alias,
        first(coalesce(nullif(written.range, ''), nullif(central.range, '')) ORDER BY priority, line, written.range) AS range,
        first(scope ORDER BY priority, line) AS scope,
        first(line ORDER BY priority, line) AS line
    FROM (
        SELECT *, list_position(['runtime', 'peer', 'optional', 'build', 'dev', 'indirect'], scope) AS priority
        FROM written WHERE scope <> 'managed'
    ) AS written
    LEFT JOIN managed USING (manifest, directory, ecosystem, key)
    GROUP BY ALL
),
locks AS (
    SELECT path AS lock_file, directory AS ancestor, ecosystem, len(dependencies) > 0 AS declares, unnest(locked, recursive := true)
    FROM manifests
),
closest AS (
    SELECT manifest, key, lock_file, locks.version, license
    FROM declared JOIN above USING (directory) JOIN locks USING (ancestor, ecosystem, key)
    WHERE chosen_for IN ('', declared.range, CASE WHEN distance = 1 THEN '.' WHEN ancestor = '.' THEN directory ELSE directory[length(ancestor) + 2:] END)
    QUALIFY rank() OVER (PARTITION BY manifest, key ORDER BY lock_file <> manifest, distance, declares, chosen_for = '', lock_file) = 1
),
pinned AS (
    SELECT manifest, key, lock_file, string_agg(DISTINCT version, ', ' ORDER BY version) AS locked, nullif(max(license), '') AS license
    FROM closest
    GROUP BY ALL
),
-- Gradle names a sibling by its path, as in `:core:api`.
siblings AS (
    SELECT ecosystem, unnest([key, ':' || replace(CASE WHEN workspace = '.' THEN directory ELSE directory[length(workspace) + 2:] END, '/', ':')]) AS key, directory
    FROM packages WHERE is_package
)
SELECT declared.*, locked, lock_file, license, local_package
FROM declared
LEFT JOIN pinned USING (manifest, key)
LEFT JOIN (SELECT ecosystem, key, min(directory) AS local_package FROM siblings GROUP BY ALL) USING (ecosystem, key)
