-- The lines of the project's own files that fit a pattern.
WITH numbered AS (
    SELECT path, unnest(lines) AS text, generate_subscripts(lines, 1)::INTEGER AS line
    FROM (
        SELECT path, string_split(text, chr(10)) AS lines
        FROM contents JOIN files USING (path)
        WHERE role NOT IN ('vendored', 'generated') AND regexp_matches(path, $paths) AND regexp_matches(text, $pattern)
    )
)
SELECT path, line, text FROM numbered WHERE length(text) <= 1000 AND regexp_matches(text, $pattern) ORDER BY path, line
