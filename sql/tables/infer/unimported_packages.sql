-- stage: infer
-- domain: relationships
-- description: Each runtime dependency that is declared but never imported, with a file that mentions it, if any.
-- reads: declared_dependencies, package_uses, manifests, directories, files, contents, jobs
WITH suspects AS (
    SELECT manifest, directory, key, alias, unnest(CASE
        WHEN ecosystem = 'cargo' THEN [replace(coalesce(alias, key), '-', '_')]
        -- Django's settings name an app by its module, in quotes.
        WHEN ecosystem = 'pypi' AND key LIKE 'django-%' THEN [name] || flatten([
            [mark || replace(module, '-', '_') FOR module IN [key, key[8:]]] FOR mark IN ['"', '''']
        ])
        ELSE [coalesce(alias, name)]
    END) AS word
    FROM declared_dependencies AS declared
    ANTI JOIN package_uses AS used
        ON used.manifest = declared.manifest AND used.key = declared.key AND used.alias IS NOT DISTINCT FROM declared.alias
    -- In the other ecosystems an import does not spell its package's name.
    WHERE scope = 'runtime' AND ecosystem IN ('pypi', 'npm', 'go', 'cargo') AND key NOT LIKE '@types/%'
),
nearby AS (
    SELECT path, unnest(lineage) AS directory
    FROM files JOIN directories ON directory = directory_of(path)
    WHERE role IN ('source', 'config', 'test') AND path NOT IN (SELECT path FROM manifests)
),
words AS (
    SELECT path, list(DISTINCT word ORDER BY word) AS words FROM suspects JOIN nearby USING (directory) GROUP BY path
),
texts AS MATERIALIZED (
    SELECT path, text FROM contents WHERE path IN (SELECT path FROM words)
),
named AS (
    SELECT path, unnest([word FOR word IN words IF contains(text, word)]) AS word FROM words JOIN texts USING (path)
),
-- A script runs a package's program: `svgr` for `@svgr/cli`.
run AS (
    SELECT DISTINCT path AS manifest, unnest(regexp_extract_all(array_to_string(commands, ' '), '[\w@/.-]+')) AS program FROM jobs
),
-- A lock file lists what each package expects the project to install. Yarn's first format does not.
peers AS (
    SELECT DISTINCT path AS lock, unnest(regexp_extract_all(block, '(?m)(?:^|[{,]) *["'']?([\w@/.-]+)["'']?:', 1)) AS key
    FROM (
        SELECT path, unnest(regexp_extract_all(
            text, '(?m)"peerDependencies": \{[^}]*|^    peerDependencies:(?:\n      .*)+|^  peerDependencies:(?:\n    .*)+'
        )) AS block
        FROM contents
        WHERE regexp_matches(path, '(^|/)(package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lock)$')
    )
),
expected AS (
    SELECT manifest, key, min(lock) AS lock
    FROM suspects JOIN peers USING (key) JOIN (SELECT directory, lineage FROM directories) USING (directory)
    WHERE ends_with(manifest, 'package.json') AND list_contains(lineage, directory_of(lock))
    GROUP BY ALL
)
SELECT suspects.manifest, key, coalesce(min(path), min(run.manifest), min(lock)) AS named_in, alias
FROM suspects
LEFT JOIN expected USING (manifest, key)
LEFT JOIN run ON run.manifest = suspects.manifest AND program = regexp_replace(key, '^@?([\w-]+)[/-]cli$', '\1')
LEFT JOIN (SELECT * FROM named JOIN nearby USING (path)) USING (directory, word)
GROUP BY ALL
