-- What the maps say, to hold the documents against. Each kind gives its first $most rows.
SELECT 'a component' AS about, id || ': ' || facts AS text, evidence[1] AS pointer
FROM (FROM component_summaries ORDER BY rank LIMIT $most // 4)
UNION ALL
SELECT 'the public interface', concat_ws(' ', kind, name, 'at', subject), evidence[1]
FROM (FROM api ORDER BY kind IN ('route', 'command', 'rpc') DESC, used_by DESC NULLS LAST, subject, name LIMIT $most)
UNION ALL
SELECT
    'a setting',
    format('{} is {} and {}', subject, if(len(read) > 0, 'read by the code', 'read by no known code'), if(len(documented) > 0, 'documented', 'not documented')),
    evidence[1]
FROM (FROM configuration ORDER BY len(read) DESC, subject LIMIT $most)
UNION ALL
SELECT 'a build task', format('{} {}: {}', tool, name, left(array_to_string(commands, '; '), 200)), evidence[1]
FROM (FROM build_ci ORDER BY subject, name LIMIT $most // 2)
UNION ALL
SELECT 'a table or model', format('{} has {}', name, left(array_to_string(columns, ', '), 200)), evidence[1]
FROM (FROM data_model ORDER BY subject LIMIT $most // 2)
UNION ALL
SELECT 'a fault in a document', format('{} names {}. {}', path, target, detail), span(path, line, line)
FROM (FROM page_problems WHERE list_contains($paths::VARCHAR[], path) ORDER BY ALL LIMIT $most)
ORDER BY about, text
