-- A file that nearly everything uses says little about any one of its users.
WITH edges AS (
    SELECT DISTINCT path, target_path FROM resolved_imports WHERE target_path IS NOT NULL
)
SELECT path, target_path, 1 / sqrt(count(*) OVER (PARTITION BY target_path))
FROM edges
QUALIFY path IN (SELECT unnest($seeds::JSON::VARCHAR[]))
