-- Each file that may change with any of $paths, by the one that makes it likeliest.
WITH pairs AS (
    -- Only this form of the filter is applied before the view's joins.
    SELECT * FROM change_impact WHERE list_contains($paths::VARCHAR[], subject) AND NOT list_contains($paths::VARCHAR[], other_path)
    QUALIFY row_number() OVER (PARTITION BY other_path ORDER BY chance DESC, subject) = 1
)
SELECT id, name, kind, entities.path, line, end_line, role, subject, chance, reasons, evidence, confidence
FROM pairs JOIN entities ON id = other_path AND kind = 'file' JOIN files ON files.path = other_path
