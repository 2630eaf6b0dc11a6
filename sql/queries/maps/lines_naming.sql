-- The lines of the project's own code that hold one of some names. Comments are left out.
SELECT path, number, unnest(list_sort(list_distinct(regexp_extract_all(line, $names))))
FROM (
    SELECT path, unnest(lines) AS line, unnest(range(1, len(lines) + 1))::INTEGER AS number
    FROM (
        SELECT path, string_split(text, E'\n') AS lines
        FROM contents JOIN files USING (path)
        WHERE path BETWEEN $first AND $last AND path IN (SELECT unnest($paths::JSON::VARCHAR[]))
            AND role = 'source' AND is_code AND regexp_matches(text, $names)
    )
)
WHERE regexp_matches(line, $names) AND NOT regexp_matches(line, '^\s*(#|//|/?\*|<!--|--)')
