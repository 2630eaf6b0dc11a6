-- stage: infer
-- domain: structure
-- description: Each package and workspace root: its name, version, licence, workspace and declared entry points.
-- reads: manifests, file_roles
WITH described AS (
    -- A directory can have several manifests of one ecosystem, such as setup.py beside pyproject.toml.
    SELECT
        directory,
        ecosystem,
        first(path ORDER BY name IS NULL, NOT is_package, path) AS manifest,
        first(name ORDER BY name IS NULL, path) AS name,
        first(key ORDER BY name IS NULL, path) AS key,
        first(version ORDER BY version IS NULL, path) AS version,
        first(license ORDER BY license IS NULL, path) AS license,
        bool_or(is_package) AS is_package
    FROM manifests
    -- CMake has a file in every directory, and only one that names a project starts a package.
    WHERE is_package OR (len(members) > 0 AND ecosystem <> 'cmake')
    GROUP BY directory, ecosystem
),
globs AS (
    SELECT directory, ecosystem, unnest(members) AS pattern, true AS includes FROM manifests
    UNION ALL
    SELECT directory, ecosystem, unnest(excluded), false FROM manifests
),
memberships AS (
    SELECT described.directory, ecosystem, globs.directory AS workspace
    FROM described JOIN globs USING (ecosystem)
    WHERE described.directory <> globs.directory AND CASE
        WHEN NOT contains(pattern, '*') THEN described.directory = pattern
        ELSE described.directory GLOB pattern
            AND (contains(pattern, '**') OR len(split(described.directory, '/')) = len(split(pattern, '/')))
    END
    GROUP BY ALL
    HAVING bool_and(includes)
),
candidates AS (
    SELECT directory, ecosystem, path AS manifest, entry.name, entry.line, entry.is_program,
        unnest(entry.candidates) AS path, generate_subscripts(entry.candidates, 1) AS preference
    FROM (SELECT directory, ecosystem, path, unnest(entry_points) AS entry FROM manifests)
),
entry_points AS (
    SELECT
        directory, ecosystem,
        list(
            {name: name, path: path, manifest: manifest, line: line, is_program: is_program}
            ORDER BY name, path, manifest, line, is_program
        ) AS entry_points
    FROM (
        SELECT directory, ecosystem, manifest, name, line, is_program, first(path ORDER BY preference, path) AS path
        FROM candidates SEMI JOIN file_roles USING (path)
        GROUP BY ALL
    )
    GROUP BY ALL
)
SELECT
    directory, ecosystem, manifest, name, key, version, license, is_package,
    (directory, ecosystem) IN (SELECT workspace, ecosystem FROM memberships) AS is_workspace,
    workspace,
    coalesce(entry_points, []) AS entry_points
FROM described
LEFT JOIN (
    SELECT directory, ecosystem, first(workspace ORDER BY workspace = '.', length(workspace) DESC, workspace) AS workspace
    FROM memberships GROUP BY ALL
) USING (directory, ecosystem)
LEFT JOIN entry_points USING (directory, ecosystem)
