-- stage: infer
-- domain: quality
-- description: Broken links in documents, and mentions of code that no longer exists. Changelogs and decision records
--   describe the past, so only their links are checked.
-- reads: page_facts, files, directories, entities, inheritance, imports, contents, former_paths, records
WITH places AS (
    -- A site generator adds and drops extensions, and serves a directory's index page.
    SELECT path, unnest([path, regexp_replace(path, '\.(md|mdx|markdown|rst)$', '')]) AS place FROM files
    UNION
    SELECT NULL, directory FROM directories
),
-- The folders of site generators.
sites AS (
    SELECT DISTINCT regexp_replace(path, '(\.v\w+press/)?[^/]*$', '') AS folder
    FROM files
    WHERE regexp_matches(path, '(^|/)(mkdocs\.ya?ml|_config\.yml|hugo\.\w+|(docusaurus|astro|\.?eleventy)(\.config)?\.\w+|\.v\w+press/config\.\w+)$')
),
-- A link on one of these is a URL, which a site or the application resolves. A README is read on the forge.
served AS (
    SELECT path
    FROM files
    WHERE language = 'markdown' AND contains(path, '/') AND NOT regexp_matches(path, '(?i)(^|/)(readme[^/]*$|\.git)') AND (
        regexp_matches(path, '(^|/)(templates|views|pages|content|static|public|_posts)/')
        OR EXISTS (FROM sites WHERE starts_with(path, folder))
    )
),
links AS (
    SELECT
        path, line, text, label, regexp_replace(text, '\.html?$', '') AS stem,
        -- Generators follow a link to a page's source file as a forge does.
        kind = 'site_link' OR (path IN (FROM served) AND NOT regexp_matches(text, '\.mdx?$')) AS is_url
    FROM page_facts
    WHERE kind IN ('link', 'site_link')
),
file_names AS (
    SELECT path, regexp_extract(path, '[^/]*$') AS name FROM files
),
broken AS (
    SELECT path, line, text AS target, 'There is no such file.' AS detail
    FROM links
    WHERE text NOT IN (SELECT place FROM places) AND stem NOT IN (SELECT place FROM places)
        -- A site may have any root and any routes, so there only a file that is nowhere counts.
        AND (NOT is_url OR regexp_matches(text, '\.(md|rst|py|png|jpe?g|svg|gif)$') AND regexp_extract(text, '[^/]*$') NOT IN (SELECT name FROM file_names))
        -- Behind a symbolic link or in a submodule there may be anything.
        AND NOT EXISTS (FROM files WHERE skipped IS NOT NULL AND starts_with(text, files.path || '/'))
),
anchors AS (
    -- Generators differ in what they make of punctuation, and number repeats.
    SELECT path, regexp_replace(lower(anchor), '[^\pL]', '', 'g') AS letters
    FROM (
        SELECT path, unnest([name, id[length(path) + 3:]]) AS anchor FROM entities WHERE kind = 'heading'
        UNION ALL
        SELECT path, text FROM page_facts WHERE kind = 'anchor'
    )
),
lost AS (
    SELECT links.path, line, text || '#' || label AS target, 'The page has no such heading.' AS detail
    FROM links
    JOIN files AS page ON page.path = text AND page.language = 'markdown' AND page.role <> 'test' AND page.skipped IS NULL
    ANTI JOIN anchors ON anchors.path = text AND letters = regexp_replace(lower(label), '^user-content-|[^\pL]', '', 'g')
    WHERE NOT regexp_matches(label, '^(|top|readme|L\d+.*)$') AND text NOT IN (SELECT path FROM page_facts WHERE label = 'auto')
),
named AS (
    SELECT path, line, text FROM page_facts
    WHERE kind = 'code' AND path NOT IN (SELECT path FROM records WHERE kind IN ('changelog', 'decision', 'task'))
),
removed AS (
    SELECT named.path, line, text AS target, first(fate ORDER BY old_path) AS detail
    FROM named JOIN former_paths ON ends_with('/' || old_path, '/' || regexp_replace(text, '^\./', '')) AND former_paths.name = regexp_extract(text, '[^/]*$')
    WHERE contains(regexp_replace(text, '^\./', ''), '/')
        AND NOT EXISTS (FROM file_names WHERE name = former_paths.name AND ends_with('/' || file_names.path, '/' || regexp_replace(text, '^\./', '')))
    GROUP BY ALL
),
-- Modules, and classes that inherit nothing: all that they hold is named in their own file.
holders AS (
    SELECT path, regexp_replace(replace(regexp_replace(path, '(/__init__)?\.py$', ''), '/', '.'), '^(.*\.)?src\.', '') AS name
    FROM files
    WHERE language = 'python' AND role = 'source' AND path NOT IN (SELECT path FROM imports WHERE name = '*')
    UNION ALL
    SELECT path, name
    FROM entities JOIN files USING (path)
    WHERE kind = 'class' AND role = 'source' AND files.language IN ('python', 'typescript', 'java', 'kotlin')
    QUALIFY count(*) OVER (PARTITION BY name) = 1 AND id NOT IN (SELECT source FROM inheritance)
),
dotted AS (
    SELECT *, regexp_replace(text, '\.\w+$', '') AS owner, regexp_extract(text, '\w+$') AS member
    FROM named
    WHERE regexp_full_match(text, '\w+(\.\w+)+') AND length(member) > 4  -- Shorter ones are extensions and domains.
        AND member NOT IN (SELECT name FROM entities WHERE kind <> 'heading')
        AND member NOT IN (SELECT parse_filename(path, true, 'forward_slash') FROM files UNION SELECT parse_filename(directory, 'forward_slash') FROM directories)
),
holding AS (
    SELECT dotted.*, holders.path AS holder
    FROM dotted JOIN holders ON regexp_extract(name, '\w+$') = regexp_extract(owner, '\w+$')
    -- `app.run` is more often a variable than the module `app`.
    WHERE name = owner OR (contains(owner, '.') AND ends_with(name, '.' || owner))
),
missing AS (
    SELECT holding.path, line, holding.text AS target, format('{} has no {}.', min(holder), member) AS detail
    FROM holding JOIN (FROM contents WHERE path IN (SELECT holder FROM holding)) AS contents ON contents.path = holder
    GROUP BY holding.path, line, holding.text, member
    HAVING NOT bool_or(contains(contents.text, member) OR contains(contents.text, '__getattr__'))
),
absent_files AS (
    SELECT 'broken_link' AS kind, * FROM broken
    UNION
    SELECT 'gone', * FROM (FROM removed UNION ALL FROM missing)
),
-- What git ignores is made by a build or by the reader. Only names, paths, `folder/*` and `*.extension` are compared.
ignored AS (
    SELECT
        regexp_replace(path, '[^/]*$', '') AS folder,
        regexp_replace(unnest(split(text, chr(10))), '^(\*\*)?/|(/\**)*\s*$', '', 'g') AS pattern
    FROM contents
    WHERE path = '.gitignore' OR ends_with(path, '/.gitignore')
),
local_files AS (
    SELECT target
    FROM (
        SELECT target, unnest(
            parts || [regexp_replace(target, '.*\.', '*.')]
                || flatten([[array_to_string(parts[n:], '/'), array_to_string(parts[:n], '/')] FOR n IN range(1, 6)])
        ) AS pattern
        FROM (SELECT DISTINCT target, split(target, '/') AS parts FROM absent_files)
    )
    JOIN ignored USING (pattern)
    WHERE pattern <> '' AND starts_with(target, folder)
)
FROM absent_files ANTI JOIN local_files USING (target)
UNION
SELECT 'broken_link', * FROM lost
