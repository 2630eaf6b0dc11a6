-- A filter on a constant list reaches the scan inside the view, so only these texts are made. A join would not.
SELECT
    2 AS level, id, name, kind, path, start_line, line, end_line, complexity, component, '' AS relation, text, origin,
    provenance, tokens, false AS is_partial, evidence, confidence, defeaters
FROM entity_summaries
WHERE list_contains($ids::JSON::VARCHAR[], id)
