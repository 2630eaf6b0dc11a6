-- stage: synthesize
-- domain: structure
-- description: Groupings of source files other than components: layers, hotspots, debt clusters, team boundaries and
--   embedding clusters, each with the component that it overlaps most.
-- reads: file_roles, component_files, file_layers, file_ranks, evolution, comments, entities, authorship, people,
--   embedding_clusters
WITH sources AS (
    SELECT path, component, rank FROM file_roles JOIN component_files USING (path) JOIN file_ranks USING (path) WHERE is_source
),
hot AS (
    -- The top tenth, as is usual for hotspots. A file changed once is only large.
    SELECT subject AS path, hotspot, last_year
    FROM evolution
    WHERE kind = 'file' AND last_year > 1 AND hotspot <= ceil((SELECT count(*) FROM sources) / 10)
),
debts AS (
    SELECT path, count(*) FILTER (is_note) AS notes, count(*) FILTER (NOT is_note) AS tangles, min(line) AS line
    FROM (
        SELECT path, line, true AS is_note FROM comments WHERE kind = 'todo'
        UNION ALL
        SELECT path, line, false FROM entities WHERE complexity > 20  -- McCabe's bound for high risk.
    )
    GROUP BY path
),
leads AS (
    SELECT path, first(person ORDER BY knowledge DESC, person) AS person FROM authorship SEMI JOIN sources USING (path) GROUP BY path
),
members AS (
    SELECT 'layer' AS kind, layer AS label, path, NULL AS line, rank AS place, 0 AS amount, 0 AS other_amount
    FROM sources JOIN file_layers USING (path)
    UNION ALL
    SELECT 'hotspot', component, path, NULL, hotspot, last_year, 0 FROM sources JOIN hot USING (path)
    UNION ALL
    SELECT 'debt_cluster', component, path, line, -(notes + tangles), notes, tangles FROM sources JOIN debts USING (path)
    UNION ALL
    SELECT 'team_boundary', person, path, NULL, rank, 0, 0
    FROM sources JOIN leads USING (path)
    WHERE (SELECT count(DISTINCT person) FROM leads) > 1
    UNION ALL
    SELECT 'embedding_cluster', first(path) OVER (PARTITION BY cluster ORDER BY rank), path, NULL, rank, 0, 0
    FROM sources JOIN embedding_clusters USING (path)
),
found AS (
    SELECT
        kind, label, count(*) AS files, sum(amount)::BIGINT AS amount, sum(other_amount)::BIGINT AS other_amount,
        list(path ORDER BY place, path) AS paths, list(span(path, line, line) ORDER BY place, path)[:5] AS evidence
    FROM members
    GROUP BY kind, label
    HAVING CASE kind
        WHEN 'debt_cluster' THEN sum(amount + other_amount) >= 3  -- Fewer are no cluster.
        WHEN 'embedding_cluster' THEN count(*) >= 3
        WHEN 'team_boundary' THEN count(*) >= greatest(2, (SELECT count(*) FROM sources) / 20)  -- Less is a visit.
        ELSE true
    END
),
overlap AS (
    SELECT kind, label, component, count(*) AS shared FROM members JOIN sources USING (path) GROUP BY ALL
),
nearest AS (
    SELECT kind, label, list(component ORDER BY shared DESC, component) AS components, max(shared) AS shared FROM overlap GROUP BY ALL
)
SELECT
    kind || ':' || label AS id,
    kind,
    CASE kind WHEN 'layer' THEN 'naming' WHEN 'hotspot' THEN 'history' WHEN 'debt_cluster' THEN 'comments and complexity'
        WHEN 'team_boundary' THEN 'authorship' ELSE 'embeddings' END AS method,
    CASE kind
        WHEN 'hotspot' THEN format('Large and often changed: {} changes in the last year', amount)
        WHEN 'debt_cluster' THEN format('TODOs: {}. Functions of complexity over 20: {}', amount, other_amount)
        WHEN 'team_boundary' THEN people.name || ' knows these best'
    END AS summary,
    amount + other_amount AS amount,
    components,
    -- Jaccard's index with the first of them. Above a half, they are one thing found twice.
    round(shared / (files + sizes.size - shared), 3) AS agreement,
    paths,
    evidence
FROM found
JOIN nearest USING (kind, label)
JOIN (SELECT component, count(*) AS size FROM sources GROUP BY component) AS sizes ON sizes.component = components[1]
LEFT JOIN people ON kind = 'team_boundary' AND people.id = label
