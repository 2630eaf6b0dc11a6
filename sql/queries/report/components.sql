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
    id, components.files, components.source_files, risk.level AS risk, ownership.bus_factor,
    summary.text AS summary, summary.origin,
    (
        SELECT coalesce(list({target: target, weight: weight} ORDER BY weight DESC, target), [])
        FROM links WHERE links.id = components.id
    ) AS uses
FROM components
LEFT JOIN component_summaries AS summary USING (id)
LEFT JOIN risk ON risk.subject = id AND risk.kind = 'component'
LEFT JOIN ownership ON ownership.subject = id AND ownership.kind = 'component'
ORDER BY components.source_files DESC, id
