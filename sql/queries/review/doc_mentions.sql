-- Lines of documents and of docstrings that have a name as a whole word.
WITH numbered AS (
    SELECT path, role, unnest(lines) AS text, generate_subscripts(lines, 1)::INTEGER AS line
    FROM (
        SELECT path, role, string_split(text, chr(10)) AS lines
        FROM contents JOIN file_roles USING (path)
        WHERE role IN ('docs', 'source') AND contains(text, $name)
    )
),
matches AS (
    FROM numbered WHERE contains(text, $name) AND regexp_matches(text, $word_pattern)
)
SELECT matches.path, matches.line, text, min(id) AS id
FROM matches
LEFT JOIN entities ON entities.path = matches.path AND role = 'source' AND matches.line BETWEEN start_line AND end_line
    AND contains(doc, trim(text, '/*#"'' ' || chr(9)))
WHERE role = 'docs' OR id IS NOT NULL
GROUP BY ALL
ORDER BY matches.path, matches.line
