-- question: What depends on what? Packages that are declared, unused or undeclared, then edges between files, with cycles.
-- column subject: The manifest or file that has the dependency
-- column target: The package or file that it depends on
-- column kind: package (in a manifest), package_import, or an import, call or reference between files
-- column status: used, unused, undeclared, named (but not imported), unchecked or cycle
-- column role: The role of the code that depends on it, such as source or test
-- column scope: The package's scope in the manifest, such as dev
-- column range: The versions that the manifest allows
-- column locked: The version in the lock file
-- column uses: How many imports of the package, or names from the file, there are
-- column cycle: Identifies the cycle of imports that this edge is on
-- column cycle_files: How many files that cycle has
-- main: target, kind, status
-- domain: relationships
-- evidence: Imports, calls, manifests, lock files
-- reads: file_links, file_ranks, file_roles, call_rules, package_uses, unimported_packages, declared_dependencies, manifests
-- gaps: manifest, lock_file, language, parsing, dispatch
-- view: yes
-- order: kind <> 'package', role <> 'source',
--   status = 'unused' AND ends_with(subject, 'package.json'), list_position(['undeclared', 'unused', 'cycle', 'used'], status),
--   cycle_files, uses DESC
-- A package can be declared twice, under an alias.
WITH declarations AS (
    SELECT *, coalesce(alias, key) AS called FROM declared_dependencies
),
importers AS (
    SELECT
        manifest, ecosystem, key, coalesce(alias, key) AS called, is_declared, count(*) AS uses, first(role ORDER BY NOT is_source, role) AS importer_role,
        list(span(path, line, line) ORDER BY NOT is_source, path)[:5] AS places
    FROM package_uses JOIN file_roles USING (path)
    GROUP BY ALL
),
unread AS (
    SELECT DISTINCT directory, ecosystem FROM manifests WHERE problem IS NOT NULL
),
-- `pip freeze` also lists what the project's packages need. Such a list has many pins that nothing imports.
frozen AS (
    SELECT manifest, true AS is_frozen
    FROM declarations LEFT JOIN (SELECT manifest, key, true AS is_idle FROM unimported_packages) USING (manifest, key)
    WHERE ends_with(manifest, '.txt')
    GROUP BY manifest
    HAVING bool_and(starts_with(coalesce(range, '=='), '==')) AND count(is_idle) >= greatest(8, count(*) / 3)
),
declared AS (
    SELECT
        manifest AS subject, name AS target, 'package' AS kind,
        CASE
            WHEN uses > 0 THEN 'used'
            WHEN unimported.key IS NULL OR (named_in IS NULL AND is_frozen) THEN 'unchecked'
            WHEN named_in IS NULL THEN 'unused'
            ELSE 'named'
        END AS status,
        CASE WHEN role <> 'config' THEN role WHEN scope IN ('dev', 'build', 'indirect') THEN 'config' ELSE 'source' END AS role,
        scope, range, locked, coalesce(uses, 0) AS uses,
        [span(manifest, line, line)] || coalesce(places, []) || [whole_file(path) FOR path IN [named_in] IF path IS NOT NULL] AS evidence,
        CASE WHEN status = 'unchecked' THEN deterministic() ELSE absent('Imports are matched to packages by name.') END AS confidence,
        defeater_if(
            status = 'unused', 'coverage_gap', 'medium', manifest,
            'Nothing imports or names it, but another package may need it as a plugin, driver or peer.'
        ) AS defeaters
    FROM declarations
    JOIN file_roles ON path = manifest
    LEFT JOIN frozen USING (manifest)
    LEFT JOIN importers USING (manifest, ecosystem, key, called)
    LEFT JOIN (SELECT manifest, key, coalesce(alias, key) AS called, named_in FROM unimported_packages) AS unimported USING (manifest, key, called)
),
undeclared AS (
    SELECT
        manifest AS subject, importers.key AS target, 'package' AS kind, 'undeclared' AS status,
        importer_role AS role, uses, places AS evidence,
        absent('Imports are matched to packages by name.') AS confidence,
        defeater_if(
            (directory, importers.ecosystem) IN (FROM unread), 'coverage_gap', 'high', manifest,
            'A manifest here could not be read in full, and may declare it.'
        ) AS defeaters
    FROM importers JOIN manifests ON path = manifest
    WHERE NOT is_declared
),
package_edges AS (
    SELECT
        path AS subject, coalesce(name, key) AS target, 'package_import' AS kind,
        CASE WHEN is_declared THEN 'used' ELSE 'undeclared' END AS status,
        role, scope, range, locked, [span(path, package_uses.line, package_uses.line)] AS evidence,
        absent('Imports are matched to packages by name.') AS confidence, no_defeaters() AS defeaters
    FROM (SELECT *, coalesce(alias, key) AS called FROM package_uses) AS package_uses
    JOIN file_roles USING (path)
    LEFT JOIN declarations USING (manifest, ecosystem, key, called)
    QUALIFY row_number() OVER (PARTITION BY path, ecosystem, key, called ORDER BY locked IS NULL, manifest) = 1
),
between_files AS (
    SELECT
        source AS subject, target,
        CASE WHEN is_import THEN 'import' WHEN rule IS NULL THEN 'reference' ELSE 'call' END AS kind,
        CASE WHEN is_import AND one.cycle = other.cycle THEN 'cycle' ELSE 'used' END AS status,
        role, names AS uses,
        CASE WHEN status = 'cycle' THEN one.cycle END AS cycle,
        CASE WHEN status = 'cycle' THEN one.cycle_files END AS cycle_files,
        [span(source, line, line), whole_file(target)] AS evidence,
        coalesce(confidence, absent('Found by name resolution, whose precision is measured only for calls.')) AS confidence,
        no_defeaters() AS defeaters
    FROM file_links
    JOIN file_roles ON file_roles.path = source
    LEFT JOIN file_ranks AS one ON one.path = source
    LEFT JOIN file_ranks AS other ON other.path = target
    LEFT JOIN call_rules USING (language, rule)
)
SELECT subject, target, kind, status, role, scope, range, locked, uses, cycle, cycle_files, evidence, confidence, defeaters
FROM (
    FROM declared
    UNION ALL BY NAME FROM undeclared
    UNION ALL BY NAME FROM package_edges
    UNION ALL BY NAME FROM between_files
)
