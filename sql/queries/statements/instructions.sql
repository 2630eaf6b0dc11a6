SELECT summary AS text, 'quoted' AS origin, evidence
FROM agent_coordination, asked
WHERE kind = 'instructions' AND (is_whole OR EXISTS (
    FROM scope_files WHERE list_bool_or([governed = '.' OR starts_with(path, governed || '/') OR path GLOB governed FOR governed IN paths])
))
ORDER BY len(split(subject, '/')), subject
