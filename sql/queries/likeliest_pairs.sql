-- Each file that may change with any of $paths, by the one that makes it likeliest.
SELECT id, name, kind, entities.path, line, end_line, role, subject, chance, reasons, evidence, confidence
FROM change_impact JOIN entities ON id = other_path JOIN files ON files.path = other_path
WHERE subject IN (SELECT unnest($paths::VARCHAR[])) AND NOT list_contains($paths::VARCHAR[], other_path)
QUALIFY row_number() OVER (PARTITION BY other_path ORDER BY chance DESC, subject) = 1
