-- The calls that could not be resolved, by the names of definitions that they may be calls of.
SELECT name, count(*) AS calls, list({path: path, line: line} ORDER BY path, line)[:3] AS places
FROM (SELECT DISTINCT name, path, unnest(lines) AS line FROM resolutions WHERE kind = 'call' AND rule = 'unresolved')
SEMI JOIN entities USING (name)
GROUP BY name
ORDER BY name
