-- question: What are the parts, and how do they fit? Each component with its layer, interface, neighbours and cycles;
--   then layers, hotspots, debt clusters, team boundaries and embedding clusters.
-- column subject: A component's id, or that of a group of files
-- column kind: component, layer, hotspot, debt_cluster, team_boundary or embedding_cluster
-- column layer: The layer that most of the component's files are in
-- column files: How many files it has
-- column source_files: How many of them are source code
-- column interface: The ten names that other components use most
-- column uses: The components that it depends on, the most used first
-- column used_by: The components that depend on it
-- column cycle_with: The components that it uses along a cycle
-- column changes_with: The components that change with it in history, though no code links them
-- column cohesion: The share of its files' links that stay inside it
-- column modularity: Of the whole division into components
-- column discovered_by: The methods that found this boundary
-- column components: For a group of files, the components that it spans
-- column summary: What ties a group of files together
-- main: kind, layer, source_files, uses
-- domain: relationships
-- evidence: Imports, calls, directories, co-change, names, authorship, vectors
-- reads: components, component_files, file_roles, file_ranks, file_layers, file_edges, cross_file_uses, cochange,
--   discoveries, entity_facts
-- gaps: components, language, parsing, history
-- order: source_files = 0, list_position(['component', 'layer', 'hotspot', 'debt_cluster', 'team_boundary'], kind),
--   kind = 'component' AND (is_aside(subject || '/') OR 2 * len([each FOR each IN evidence IF is_migration(each.path)]) > len(evidence)),
--   source_files DESC, files DESC
WITH sources AS (
    SELECT path, component, rank FROM file_roles JOIN component_files USING (path) JOIN file_ranks USING (path) WHERE is_source
),
links AS (
    SELECT one.component AS source, other.component AS target, count(*) AS weight
    FROM file_edges JOIN sources AS one ON one.path = source JOIN sources AS other ON other.path = target
    WHERE one.component <> other.component
    GROUP BY ALL
),
outward AS (
    SELECT
        source AS id,
        list(target ORDER BY weight DESC, target) AS uses,
        list(target ORDER BY weight DESC, target) FILTER (list_contains(components.cycle_with, target)) AS cycle_with
    FROM links JOIN components ON components.id = source
    GROUP BY source
),
inward AS (
    SELECT target AS id, list(source ORDER BY weight DESC, source) AS used_by FROM links GROUP BY target
),
names_used AS (
    SELECT DISTINCT path, target
    FROM cross_file_uses SEMI JOIN sources USING (path)
    WHERE kind IN ('import', 'type', 'value', 'called') OR (kind = 'call' AND rule = 'import')
),
-- Inside a namespace, or a Ruby module that acts as one, the name that counts is the class's.
wrappers AS (
    SELECT id FROM entity_facts
    WHERE kind = 'namespace' OR (kind = 'module' AND id IN (SELECT parent FROM entity_facts WHERE kind = 'class'))
),
interfaces AS (
    SELECT id, list(name ORDER BY users DESC, name)[:10] AS interface
    FROM (
        SELECT
            other.component AS id, count(DISTINCT one.path) AS users,
            if(
                regexp_extract(target, '^.*?::[^.#]*') IN (FROM wrappers),
                regexp_extract(target, '\.([^.#]*)[#\d]*$', 1), regexp_extract(target, '::([^.#]*)', 1)
            ) AS name
        FROM names_used JOIN sources AS one USING (path) JOIN sources AS other ON other.path = split_part(target, '::', 1)
        WHERE one.component <> other.component AND target <> other.path AND target NOT IN (FROM wrappers) AND NOT contains(target, '.@')
        GROUP BY ALL
    )
    GROUP BY id
),
-- What history ties together and the code does not. Three commits, and a third of a file's, are hardly chance.
coupled AS (
    SELECT one.component AS id, list(DISTINCT other.component ORDER BY other.component) AS changes_with
    FROM cochange JOIN sources AS one USING (path) JOIN sources AS other ON other.path = other_path
    WHERE together >= 3 AND share >= 1 / 3 AND one.component <> other.component
        AND (one.component, other.component) NOT IN (SELECT source, target FROM links UNION SELECT target, source FROM links)
    GROUP BY ALL
),
-- Migrations outnumber the rest of many an application, and have a say only where there is nothing else.
voters AS (
    SELECT component, layer
    FROM sources LEFT JOIN file_layers USING (path)
    QUALIFY NOT regexp_matches(path, '(^|/)migrations/') OR bool_and(regexp_matches(path, '(^|/)migrations/')) OVER (PARTITION BY component)
),
layers AS (
    SELECT component AS id, layer FROM voters GROUP BY component, layer
    QUALIFY 2 * count(*) > sum(count(*)) OVER (PARTITION BY component)
),
upward AS (
    SELECT
        'layer:' || low.layer AS id,
        format('Layering violation: {} imports {}, which is in the {} layer.', source, target, high.layer) AS description,
        source
    FROM file_edges JOIN file_layers AS low ON low.path = source JOIN file_layers AS high ON high.path = target
    WHERE is_import AND high.level < low.level
    QUALIFY row_number() OVER (PARTITION BY low.layer ORDER BY source, target) <= 5
),
twins AS (
    SELECT * FROM discoveries WHERE kind IN ('team_boundary', 'embedding_cluster') AND agreement > 0.5
),
merged AS (
    SELECT
        components[1] AS id,
        list(method ORDER BY method) AS methods,
        flatten(list(defeater_if(
            agreement < 1, 'contradiction', 'low', components[1],
            format('Grouping by {} gives a different boundary: the two agree on {:.0f}% of their files.', method, 100 * agreement)
        ) ORDER BY method)) AS doubts
    FROM twins
    GROUP BY ALL
),
central AS (
    SELECT component AS id, list(path ORDER BY is_migration(path), rank)[:5] AS examples FROM sources GROUP BY component
),
parts AS (
    SELECT
        id AS subject, 'component' AS kind, layer, files, source_files, interface, uses, used_by, outward.cycle_with, changes_with,
        cohesion, modularity, [method] || coalesce(methods, []) AS discovered_by,
        [whole_file(path) FOR path IN coalesce(examples, paths[:1])] AS evidence,
        CASE WHEN method = 'config' THEN deterministic() ELSE absent('There is no ground truth for component boundaries.') END AS confidence,
        defeater_if(
            len(strays) > 0, 'contradiction', CASE WHEN 3 * len(strays) > source_files THEN 'medium' ELSE 'low' END, id,
            format('By imports and calls, {} of its files belong with other components, such as {}.', len(strays), strays[1])
        ) || coalesce(doubts, []) AS defeaters
    FROM components
    LEFT JOIN layers USING (id) LEFT JOIN interfaces USING (id) LEFT JOIN outward USING (id) LEFT JOIN inward USING (id)
    LEFT JOIN coupled USING (id) LEFT JOIN merged USING (id) LEFT JOIN central USING (id)
    WHERE files > 0
),
others AS (
    SELECT
        id AS subject, kind, len(paths) AS files, len(paths) AS source_files, components, summary, [method] AS discovered_by,
        evidence, absent('There is no ground truth for component boundaries.') AS confidence,
        coalesce(doubts, no_defeaters()) AS defeaters
    FROM discoveries ANTI JOIN twins USING (id)
    LEFT JOIN (
        SELECT id, flatten(list(defeater_if(true, 'contradiction', 'medium', source, description) ORDER BY description)) AS doubts
        FROM upward GROUP BY id
    ) USING (id)
)
SELECT
    subject, kind, layer, files, source_files, coalesce(interface, []) AS interface, coalesce(uses, []) AS uses,
    coalesce(used_by, []) AS used_by, coalesce(cycle_with, []) AS cycle_with, coalesce(changes_with, []) AS changes_with,
    cohesion, modularity, discovered_by, coalesce(components, []) AS components, summary, evidence, confidence, defeaters
FROM (FROM parts UNION ALL BY NAME FROM others)
