-- In each file, the innermost definition that holds the line and has one of the names.
SELECT *, true AS is_exact
FROM entities
WHERE list_contains($paths::VARCHAR[], path) AND list_contains($names::VARCHAR[], name)
    AND kind <> 'file' AND $line BETWEEN start_line AND end_line
QUALIFY row_number() OVER (PARTITION BY path ORDER BY end_line - start_line, id) = 1
