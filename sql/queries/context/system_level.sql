SELECT 0 AS level, id, text, origin, provenance, tokens, false AS is_partial, evidence, confidence, defeaters FROM system_summary
