SELECT source AS id, sum(len(lines))::BIGINT AS calls, coalesce(list(DISTINCT name ORDER BY name) FILTER (name <> ''), [])[:5] AS names
FROM resolutions
WHERE kind = 'call' AND rule = 'unresolved'
GROUP BY source
ORDER BY source
