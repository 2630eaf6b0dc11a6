-- Where an entity is called, and by what name. Guesses among namesakes are left out.
SELECT DISTINCT path, unnest(lines), coalesce(name, '')
FROM resolutions
WHERE target = $target AND kind IN ('call', 'called') AND coalesce(rule, '') NOT IN ('shared_name', 'ambiguous')
ORDER BY ALL
