-- stage: synthesize
-- domain: semantics
-- description: Level 0 summary: the whole repository in one row of at most 500 tokens. `quote` is from its README or
--   manifest, and `facts` has its size, main components, routes, tables, tasks, programs, dependencies and guides.
-- reads: component_summaries, file_roles, page_facts, packages, entry_points, declared_dependencies,
--   package_uses, jobs, routes, models, file_edges, librarian_narratives
WITH introduction AS (
    SELECT text AS quote, span(path, line, end_line) AS pointer
    FROM page_facts
    WHERE kind IN ('introduction', 'description') AND directory_of(path) IN ('.', '.github', 'docs')
    -- A README that defines nothing often opens with news. The package.json of a project in another language is its tooling's.
    ORDER BY
        starts_with(path, 'docs/'), label <> 'definition', kind = 'introduction', path = 'package.json', contains(path, '/'), path
    LIMIT 1
),
product_files AS (
    SELECT path, role FROM file_roles WHERE NOT is_beside_product(path) OR NOT EXISTS (FROM component_summaries WHERE is_product)
),
languages AS (
    SELECT list(format('{} {:.0f}%', language, share) ORDER BY share DESC, language) FILTER (share >= 1) AS languages
    FROM (
        SELECT written_in AS language, 100 * count(*) / sum(count(*)) OVER () AS share
        FROM file_roles WHERE is_source GROUP BY written_in
    )
),
-- A route whose path starts with something unknown is a framework's own, and says nothing about an application.
own_routes AS (
    SELECT method, url, regexp_extract(url, '^(/(api|rest|v\d+)\b)*/[^/{.]*') AS prefix
    FROM routes SEMI JOIN product_files USING (path)
    WHERE NOT starts_with(url, '/${')
),
application AS (
    SELECT nullif(concat_ws(
        chr(10),
        (
            SELECT listed(format('Routes ({:,})', sum(found)::BIGINT), list(shown ORDER BY found DESC, shown), 150)
            FROM (
                SELECT count(*) AS found, if(found = 1, min(method || ' ' || url), format('{}… ({})', prefix, found)) AS shown
                FROM own_routes
                GROUP BY prefix, if((SELECT count(*) FROM own_routes) <= 10, method || url, '')
            )
        ),
        (
            SELECT listed(format('Tables ({:,})', count(*)), list(name ORDER BY uses DESC, name), 130)
            FROM (SELECT name, sum(len(readers) + len(writers)) AS uses FROM models SEMI JOIN product_files USING (path) GROUP BY name)
        ),
        (
            SELECT string_agg(line, chr(10) ORDER BY line)
            FROM (
                SELECT listed(format('{} ({:,})', title, count(*)), list(name ORDER BY size DESC, name), 90) AS line
                FROM (
                    SELECT if(kind = 'command', 'Commands', 'Background tasks') AS title, min(name) AS name, max(size) AS size
                    FROM entry_points JOIN product_files USING (path)
                    -- One that uses more of the application comes first.
                    LEFT JOIN (SELECT source AS path, count(*) AS size FROM file_edges GROUP BY source) USING (path)
                    -- A timer in a page's script is no task of the application.
                    WHERE role = 'source' AND kind IN ('worker', 'scheduled', 'command') AND NOT (kind = 'scheduled'
                        AND regexp_matches(path, '(^|/)(static|public|assets|components|javascript)/|\.([jt]sx|vue|svelte)$'))
                    GROUP BY title, entity, if(is_inline OR kind = 'command', entry_points.name, '')
                )
                GROUP BY title
            )
        )
    ), '') AS served
),
main_components AS (
    SELECT string_agg(line, chr(10) ORDER BY rank) FILTER (running <= room) AS lines, list(id ORDER BY rank) FILTER (running > room) AS others
    FROM (
        SELECT
            id, rank, if(id = '.', '. (the root)', clipped(id, 100)) AS label,
            '  ' || coalesce(listed(label, key_names[:4], 70), label) AS line,
            sum(if(is_product, length(line) + 1, 701)) OVER (ORDER BY rank) AS running
        FROM component_summaries
    ),
    -- The characters that an application's own lines leave for them.
    (SELECT greatest(400, 700 - coalesce(length(served), 0) // 2) AS room FROM application)
),
entries AS (
    SELECT list(entry ORDER BY preference, entry) AS entries, list(path ORDER BY preference, entry) AS entry_files
    FROM (
        SELECT 2 AS preference, min(path) AS path, min(path) || if(count(*) > 1, format(' (1 of {} programs)', count(*)), '') AS entry
        FROM entry_points JOIN product_files USING (path)
        WHERE role = 'source' AND kind = 'main' AND path NOT IN (SELECT unnest(entry_points).path FROM packages)
        GROUP BY kind
        UNION
        SELECT 1, entry.path, format('{} in {}', entry.name, entry.path)
        FROM (SELECT unnest(entry_points) AS entry FROM packages) SEMI JOIN product_files ON path = entry.path
        QUALIFY row_number() OVER (ORDER BY length(entry.path), entry) <= 2
    )
),
dependencies AS (
    SELECT list(name ORDER BY users DESC, name) AS dependencies
    FROM (
        SELECT name, count(DISTINCT used.path) AS users
        FROM declared_dependencies
        LEFT JOIN (FROM package_uses SEMI JOIN (FROM product_files WHERE role = 'source') USING (path)) AS used USING (manifest, key)
        WHERE scope = 'runtime' AND local_package IS NULL AND manifest IN (SELECT path FROM product_files)
        GROUP BY name
    )
),
tasks AS (
    SELECT string_agg(line, chr(10) ORDER BY depth, path) AS tasks
    FROM (
        SELECT
            path, len(split(path, '/')) AS depth,
            listed('Tasks in ' || clipped(path, 50), list(name ORDER BY NOT regexp_matches(name, '^(test|build|lint|dev|start)'), length(name), name), 70) AS line
        FROM jobs JOIN file_roles USING (path)
        WHERE problem IS NULL AND tool IN ('make', 'script', 'tox') AND role = 'config'
            AND (NOT contains(path, '/') OR path IN (SELECT path FROM product_files))
        GROUP BY path
        ORDER BY depth, path
        LIMIT 2
    )
),
sizes AS (
    SELECT
        count(*) AS files,
        count(*) FILTER (is_source) AS sources,
        count(*) FILTER (role = 'test') AS tests,
        list(path ORDER BY NOT regexp_matches(path, '(?i)^readme'), length(path), path) FILTER (regexp_matches(
            path, '(?i)^readme(\.\w+)?$|^(\.github/|docs?/)?(agents|claude|architecture|contributing|development|hacking)\.(md|rst|txt)$'
        )) AS guides,
        min(path) AS first_file
    FROM file_roles
),
described AS (
    SELECT
        quote, entry_files, dependencies, guides, format(' ({}:{})', pointer.path, pointer.line) AS cited,
        concat_ws(
            chr(10),
            concat_ws(
                '; ',
                (SELECT min(clipped(concat_ws(' ', 'Package', name, version), 80)) FROM packages WHERE directory = '.' AND name <> ''),
                format('{} ({:,} source, {:,} test)', counted(files, 'file'), sources, tests),
                array_to_string(languages[:5], ', ')
            ),
            'Main components:' || chr(10) || lines,
            listed(if(lines IS NULL, 'Components', 'Other components'), others, if(served IS NULL, 140, 80)),
            served,
            listed('Entry points', entries, 130),
            listed('Depends on', dependencies, if(served IS NULL, 130, 90)),
            tasks,
            listed('Read first', guides, 80)
        ) AS facts,
        [each_ FOR each_ IN [pointer, whole_file(coalesce(guides[1], first_file))] IF each_.path IS NOT NULL][:1]
            || coalesce((SELECT list(evidence[1] ORDER BY rank)[:5] FROM component_summaries), []) AS evidence
    FROM sizes, languages, main_components, application, entries, dependencies, tasks LEFT JOIN introduction ON true
),
rolled AS (
    SELECT rolled_confidence(confidence) AS confidence, inherited_defeaters(defeaters, '.') AS defeaters FROM component_summaries
),
said AS (
    SELECT overview, provenance, evidence AS model_evidence, confidence AS model_confidence, defeaters AS model_doubts
    FROM librarian_narratives
    WHERE narrative_type = 'system' AND overview IS NOT NULL
)
SELECT
    '.' AS id, facts, quote, entry_files, dependencies, guides,
    clipped(concat_ws(chr(10), coalesce(
        clipped(overview, greatest(900, 1999 - length(facts))), in_quotes(quote, greatest(250, least(620, 1999 - length(facts) - length(cited)))) || cited
    ), facts), 2000) AS text,
    CASE WHEN overview IS NOT NULL THEN 'llm' WHEN quote IS NULL THEN 'structural' ELSE 'quoted' END AS origin,
    provenance,
    tokens_in(text) AS tokens,
    coalesce(model_evidence, evidence) AS evidence, coalesce(model_confidence, confidence) AS confidence,
    defeaters || coalesce(model_doubts, no_defeaters()) AS defeaters
FROM described CROSS JOIN rolled LEFT JOIN said ON true
