SELECT
    1 AS level, id, source_files, key_entities, uses, used_by, text, origin, provenance, tokens,
    false AS is_partial, evidence, confidence, defeaters
FROM component_summaries
ORDER BY rank
