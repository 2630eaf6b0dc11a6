SELECT
    concat_ws(
        '; ', format('{}: {}', subject, counted(architecture.source_files, 'source file')), labelled('offers', interface), labelled('uses', uses)
    ) AS text,
    evidence[:1] AS evidence
FROM architecture JOIN components ON id = subject
WHERE kind = 'component' AND id IN (SELECT id FROM (SELECT id, unnest(paths) AS path FROM components) SEMI JOIN scope_files USING (path))
ORDER BY architecture.source_files DESC, subject
