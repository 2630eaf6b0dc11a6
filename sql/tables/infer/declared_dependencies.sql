-- stage: infer
-- domain: relationships
-- description: Each dependency that a manifest declares, with its version range and its locked version.
-- reads: manifests, packages, directories
WITH written AS (
    SELECT path AS manifest, directory, ecosystem, unnest(dependencies, recursive := true) FROM manifests
),
above AS (
    SELECT directory, unnest(lineage) AS ancestor, generate_subscripts(lineage, 1) AS distance FROM directories
),
-- Gradle names a sibling by its path, as in `:core:data-test`, or by an accessor, as in `projects.core.dataTest`.
projects AS (
    SELECT
        ecosystem, key, directory, workspace,
        ':' || replace(CASE WHEN workspace = '.' THEN directory ELSE directory[length(workspace) + 2:] END, '/', ':') AS project_path
    FROM packages WHERE is_package
),
offered AS (
    SELECT directory, ecosystem, key, name, range, line, unnest(if(ecosystem = 'maven', [key, alias], [coalesce(nullif(alias, ''), key)])) AS called
    FROM written WHERE scope = 'managed'
    UNION ALL
    SELECT workspace, ecosystem, project_path, project_path, '', 0, 'projects' || replace(lower(regexp_replace(project_path, '[-_.]', '', 'g')), ':', '.')
    FROM projects WHERE ecosystem = 'maven'
),
-- A workspace may set the version, or the whole name, for the manifests under it. A Gradle bundle gives several names.
managed AS (
    SELECT
        manifest, own.directory, own.ecosystem, own.key,
        {key: central.key, name: central.name, range: central.range} AS central
    FROM written AS own
    JOIN above USING (directory)
    JOIN offered AS central
        ON central.directory = ancestor AND central.ecosystem = own.ecosystem
        AND called = if(own.ecosystem = 'maven' AND starts_with(own.key, 'projects.'), lower(own.key), own.key)
    WHERE own.range = '' OR (own.ecosystem = 'maven' AND starts_with(own.key, 'libs.'))
    QUALIFY distance = min(distance) OVER (PARTITION BY manifest, own.key) AND row_number() OVER (
        PARTITION BY manifest, own.key, if(starts_with(own.key, 'libs.bundles.'), central.key, '')
        ORDER BY distance, central.line, central.range, central.name
    ) = 1
),
declared AS (
    SELECT
        manifest, directory, ecosystem,
        coalesce(central.name, written.name) AS name,
        coalesce(central.key, written.key) AS key,
        coalesce(nullif(written.alias, ''), if(ecosystem <> 'maven' AND central.key <> written.key, written.name, NULL)) AS alias,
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
    -- JavaScript's lock files list a package under its alias.
    SELECT manifest, declared.key, alias, lock_file, locks.version, license
    FROM declared
    JOIN above USING (directory)
    JOIN locks ON locks.ancestor = above.ancestor AND locks.ecosystem = declared.ecosystem
        AND locks.key = if(declared.ecosystem = 'npm', coalesce(alias, declared.key), declared.key)
    WHERE chosen_for IN ('', declared.range, CASE WHEN distance = 1 THEN '.' WHEN above.ancestor = '.' THEN directory ELSE directory[length(above.ancestor) + 2:] END)
    QUALIFY rank() OVER (PARTITION BY manifest, declared.key, alias ORDER BY lock_file <> manifest, distance, declares, chosen_for = '', lock_file) = 1
),
pinned AS (
    SELECT manifest, key, alias, lock_file, string_agg(DISTINCT version, ', ' ORDER BY version) AS locked, nullif(max(license), '') AS license
    FROM closest
    GROUP BY ALL
),
siblings AS (
    SELECT ecosystem, unnest([key, project_path]) AS key, directory FROM projects
)
SELECT declared.*, locked, lock_file, license, local_package
FROM declared
LEFT JOIN (SELECT ecosystem, key, min(directory) AS local_package FROM siblings GROUP BY ALL) AS local
    ON local.ecosystem = declared.ecosystem AND local.key = declared.key
    -- An `npm:` alias of a sibling's name is its published release.
    AND (declared.ecosystem <> 'npm' OR declared.alias IS NULL OR starts_with(range, 'workspace:'))
LEFT JOIN pinned ON pinned.manifest = declared.manifest AND pinned.key = declared.key AND pinned.alias IS NOT DISTINCT FROM declared.alias
