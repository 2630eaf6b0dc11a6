-- Only links from source files count: a test uses whatever it needs, and says little about the design.
WITH links AS (
    SELECT users.component AS id, used.component AS target, sum(weight)::BIGINT AS weight
    FROM file_edges
    JOIN files ON files.path = file_edges.source AND files.role = 'source'
    JOIN component_files AS users ON users.path = file_edges.source
    JOIN component_files AS used ON used.path = file_edges.target
    WHERE users.component <> used.component
    GROUP BY ALL
)
SELECT
    id, components.files, components.source_files, is_product, key_entities, quote, overview, summary.evidence,
    [each.description FOR each IN said.defeaters] AS doubts,
    (
        SELECT coalesce(list({target: target, weight: weight} ORDER BY weight DESC, target), [])
        FROM links WHERE links.id = components.id
    ) AS uses
FROM components
LEFT JOIN component_summaries AS summary USING (id)
LEFT JOIN librarian_narratives AS said ON narrative_type = 'component' AND subject_id = id AND overview IS NOT NULL
ORDER BY summary.rank, id
