SELECT DISTINCT target FROM resolutions
WHERE path IN (SELECT unnest($paths::JSON::VARCHAR[])) AND kind IN ('call', 'called') AND target IS NOT NULL
