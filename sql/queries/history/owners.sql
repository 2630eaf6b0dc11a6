-- A component is often named after a folder, and it is the folder that someone who types that name means.
SELECT *
FROM ownership
WHERE list_contains($subjects::VARCHAR[], subject)
QUALIFY row_number() OVER (PARTITION BY subject ORDER BY kind = 'component') = 1
ORDER BY list_position($subjects::VARCHAR[], subject)
