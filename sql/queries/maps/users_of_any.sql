-- The code outside tests that calls or passes on any of some functions, and the methods that they override.
SELECT DISTINCT source AS user, target AS used
FROM resolutions JOIN files USING (path)
WHERE target IN (SELECT unnest($targets::VARCHAR[])) AND kind IN ('call', 'called', 'value') AND role <> 'test'
    AND coalesce(rule, '') NOT IN ('shared_name', 'ambiguous')
UNION
SELECT target, source
FROM resolutions
WHERE source IN (SELECT unnest($targets::VARCHAR[])) AND kind = 'overrides' AND target IS NOT NULL
ORDER BY ALL
