SELECT
    quote, overview, summary.evidence, entry_files, dependencies, guides,
    [each.description FOR each IN said.defeaters] AS doubts
FROM system_summary AS summary
LEFT JOIN librarian_narratives AS said ON narrative_type = 'system' AND overview IS NOT NULL
