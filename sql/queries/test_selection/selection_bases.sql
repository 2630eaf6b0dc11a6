SELECT DISTINCT source, coalesce(target, name, '') FROM inheritance WHERE kind <> 'overrides' ORDER BY ALL
