-- Where any of some entities is used, other than to import it or pass it on. `$names` need no import.
SELECT DISTINCT path, unnest(lines)
FROM resolutions
WHERE (target IN (SELECT unnest($ids::VARCHAR[])) OR name IN (SELECT unnest($names::VARCHAR[])))
    AND kind NOT IN ('import', 'export', 'module')
