SELECT path, source, kind, name, target, lines
FROM resolutions
WHERE path BETWEEN $first AND $last AND path IN (SELECT unnest($paths::JSON::VARCHAR[]))
    AND (target IS NOT NULL OR kind IN ('extends', 'implements'))
    AND kind <> 'overrides' AND coalesce(rule, '') NOT IN ('shared_name', 'ambiguous')
ORDER BY path, lines, source, kind, name, target
