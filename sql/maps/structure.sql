-- question: How is the code organized? Each directory, package and workspace with its size, languages and entry points.
-- column subject: The directory
-- column kind: workspace, package or directory
-- column name: The package's name in its manifest
-- column version: The package's version in its manifest
-- column workspace: The workspace that the package belongs to
-- column parent: The directory above it
-- column files: How many files it has, with those of its subdirectories
-- column lines: Their lines
-- column source_lines: The lines of source code, without tests and docs
-- column languages: Its languages, the most lines first
-- column entry_points: The files in which its programs start
-- main: kind, files, lines, languages
-- domain: structure
-- evidence: The tree, manifests
-- reads: files, entities, directories, packages, file_edges
-- gaps: manifest, skipped
-- order: kind = 'directory', kind = 'directory' AND source_lines > 0 AND (subject, source_lines) IN (SELECT parent, source_lines FROM structure WHERE parent IS NOT NULL),
--   is_aside(subject || '/') OR regexp_matches(subject, '(^|/)(\w+_)?migrat(ions|e)(/|$)'), source_lines DESC, lines DESC
WITH entry_points AS (
    SELECT path
    FROM files
    WHERE role = 'source' AND is_code AND NOT regexp_matches(path, '(^|/)\.\w+/') AND (
        regexp_matches(path, '(^|/)(__main__\.py|manage\.py|[wa]sgi\.py|config\.ru|artisan|public/index\.php)$')
        -- A `main.py` that other code imports is only a module.
        OR (regexp_matches(path, '(^|/)main\.\w+$') AND path NOT IN (
            SELECT target FROM file_edges JOIN files ON path = source WHERE is_import AND role = 'source'
        ))
        OR path IN (SELECT path FROM entities WHERE name = CASE language WHEN 'csharp' THEN 'Main' ELSE 'main' END AND kind IN ('function', 'method'))
    )
    UNION
    SELECT unnest(entry_points).path FROM packages
),
described AS (
    SELECT
        directory,
        bool_or(is_workspace) AS is_workspace,
        first(name ORDER BY name IS NULL, manifest) AS name,
        first(version ORDER BY name IS NULL, manifest) AS version,
        min(workspace) AS workspace
    FROM packages
    GROUP BY directory
),
members AS (
    SELECT unnest(lineage) AS directory, files.* FROM files JOIN directories ON directory = directory_of(path)
),
languages AS (
    SELECT directory, list(language ORDER BY lines DESC, language) AS languages
    FROM (SELECT directory, language, sum(lines) AS lines FROM members WHERE is_code AND skipped IS NULL AND role <> 'vendored' GROUP BY ALL)
    GROUP BY directory
),
sizes AS (
    SELECT
        directory,
        count(*) AS files,
        coalesce(sum(lines) FILTER (skipped IS NULL), 0)::BIGINT AS lines,
        coalesce(sum(lines) FILTER (skipped IS NULL AND is_code AND role = 'source'), 0)::BIGINT AS source_lines,
        min(path) AS first_file,
        list(path ORDER BY is_aside(path), path) FILTER (path IN (SELECT path FROM entry_points)) AS entry_points
    FROM members
    GROUP BY directory
)
SELECT
    directory AS subject,
    CASE WHEN is_workspace THEN 'workspace' WHEN manifest IS NULL THEN 'directory' ELSE 'package' END AS kind,
    name,
    version,
    workspace,
    parent,
    files,
    lines,
    source_lines,
    coalesce(languages, []) AS languages,
    coalesce(entry_points, []) AS entry_points,
    [whole_file(coalesce(manifest, first_file))] AS evidence,
    deterministic() AS confidence,
    no_defeaters() AS defeaters
FROM directories JOIN sizes USING (directory) LEFT JOIN languages USING (directory) LEFT JOIN described USING (directory)
