-- Each line of these files that has the mask's word, and whether masking put it there.
SELECT path, line, text, list_contains([secret.line FOR secret IN secrets], line) AS is_masked
FROM (
    SELECT path, secrets, unnest(lines) AS text, generate_subscripts(lines, 1) AS line
    FROM (
        SELECT path, secrets, string_split(text, chr(10)) AS lines
        FROM contents
        WHERE list_contains($paths::VARCHAR[], path)
    )
)
WHERE contains(text, $mask)
