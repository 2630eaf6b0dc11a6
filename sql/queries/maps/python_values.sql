-- Where Python code uses the given entities as values.
SELECT DISTINCT path, unnest(lines), source, target
FROM resolutions
WHERE target IN (SELECT unnest($ids::VARCHAR[])) AND kind = 'value' AND ends_with(path, '.py')
ORDER BY ALL
