-- Definitions, routes, tables, columns and settings. Neighbours in a file stay together, which compresses well.
WITH kept AS (
    SELECT graph_entities.*, count(*) OVER () AS total
    FROM graph_entities
    JOIN (SELECT path, role FROM files WHERE path IN (SELECT unnest($paths::JSON::VARCHAR[]))) USING (path)
    LEFT JOIN (SELECT target AS id, count(*) AS callers FROM call_edges WHERE confident GROUP BY target) USING (id)
    WHERE kind <> 'file'
    ORDER BY kind NOT IN ('route', 'table'), role <> 'source', parent <> path, coalesce(callers, 0) DESC, id
    LIMIT $most
)
SELECT
    id, path, parent, name, kind, line, end_line, complexity, clipped(signature, $doc_characters) AS signature,
    clipped(doc, $doc_characters) AS doc, total
FROM kept
ORDER BY path, line, id
