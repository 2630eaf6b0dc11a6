WITH sites AS (
    SELECT path, target, name, unnest(resolutions.lines) AS line
    FROM resolutions JOIN files USING (path) JOIN call_rules USING (language, rule)
    WHERE kind = 'call' AND confident AND rule != 'function_value' AND target IN (SELECT unnest($ids::VARCHAR[]))
)
SELECT path, text, calls
FROM (SELECT path, list({line: line, name: name, target: target} ORDER BY line, target) AS calls FROM sites GROUP BY path)
JOIN contents USING (path)
ORDER BY path
