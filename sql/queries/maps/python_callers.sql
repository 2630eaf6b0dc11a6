-- Where the given functions are called or used as decorators, outside tests.
SELECT DISTINCT path, unnest(resolutions.lines), source
FROM resolutions JOIN files USING (path)
WHERE target IN (SELECT unnest($ids::VARCHAR[])) AND kind = 'call' AND role NOT IN ('test', 'vendored')
    AND coalesce(rule, '') NOT IN ('shared_name', 'ambiguous')
ORDER BY ALL
