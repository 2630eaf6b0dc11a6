SELECT
    path AS key,
    path,
    coalesce(string_agg(name_terms, ' ' ORDER BY start_line), '') AS names,
    concat_ws(
        ' ', string_agg(terms, ' ' ORDER BY start_line),
        (SELECT string_agg(said.terms, ' ' ORDER BY entity_id) FROM librarian_understanding AS said WHERE said.path = files.path)
    ) AS body
FROM unnest($paths::VARCHAR[]) AS files (path) LEFT JOIN chunks USING (path)
GROUP BY path
ORDER BY path
