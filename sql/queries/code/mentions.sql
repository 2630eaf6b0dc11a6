-- Each line that has a name as a whole word, with the innermost entity around it.
WITH numbered AS (
    SELECT path, unnest(lines) AS text, generate_subscripts(lines, 1)::INTEGER AS line
    FROM (SELECT path, string_split(text, chr(10)) AS lines FROM contents WHERE contains(text, $name))
),
matches AS (
    SELECT path, line, trim(text, ' ' || chr(9)) AS text
    FROM numbered
    WHERE contains(text, $name) AND regexp_matches(text, $word_pattern)
)
SELECT
    matches.path, matches.line, coalesce(id, matches.path) AS id, role,
    role = 'docs' AND NOT is_code OR coalesce(contains(doc, trim(text, '/*#"'' ')), false) AS is_doc
FROM matches
JOIN files USING (path)
LEFT JOIN entities ON entities.path = matches.path AND matches.line BETWEEN start_line AND end_line
QUALIFY row_number() OVER (PARTITION BY matches.path, matches.line ORDER BY end_line - start_line, kind = 'file', id) = 1
