-- The components and other discovered entities that hold any of $files.
SELECT id FROM components WHERE list_has_any(paths, $files::VARCHAR[])
UNION
SELECT id FROM discoveries WHERE list_has_any(paths, $files::VARCHAR[])
