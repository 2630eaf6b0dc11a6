SELECT DISTINCT ON (evidence[1].path, title)
    concat_ws(': ', title || coalesce(' (' || status || ')', ''), quote) AS text, 'quoted' AS origin, evidence, defeaters
FROM rationale, asked
WHERE kind IN ('decision', 'design') AND (is_whole OR subject IN (FROM scope_entities) OR subject IN (FROM scope_files))
ORDER BY superseded_by IS NOT NULL, kind, evidence[1], title, subject
