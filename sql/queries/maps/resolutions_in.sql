SELECT path, source, kind, name, target, lines
FROM resolutions
WHERE path IN (SELECT unnest($paths::VARCHAR[])) AND (target IS NOT NULL OR kind IN ('extends', 'implements'))
    AND kind <> 'overrides' AND coalesce(rule, '') NOT IN ('shared_name', 'ambiguous')
ORDER BY path, lines, source, kind, name, target
