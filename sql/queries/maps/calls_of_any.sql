-- Where any of some entities is called outside tests. Guesses among namesakes are left out.
SELECT DISTINCT path, unnest(resolutions.lines), target
FROM resolutions JOIN files USING (path)
WHERE target IN (SELECT unnest($targets::VARCHAR[])) AND kind IN ('call', 'called') AND role <> 'test'
    AND coalesce(rule, '') NOT IN ('shared_name', 'ambiguous')
ORDER BY ALL
