-- Where some entities are used. Guesses among namesakes are left out.
SELECT DISTINCT target, path, unnest(lines), source
FROM resolutions
WHERE target IN (SELECT unnest($targets::VARCHAR[])) AND kind IN ('call', 'called', 'value')
    AND coalesce(rule, '') NOT IN ('shared_name', 'ambiguous')
ORDER BY ALL
