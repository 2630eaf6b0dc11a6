SELECT
    format('Names {}', first_few(list(DISTINCT name_of(subject) ORDER BY name_of(subject)))) AS text,
    [span(path, min(line), min(line))] AS evidence
FROM page_facts JOIN mention_targets ON mention = text
WHERE kind = 'code' AND subject IN (FROM scope_entities) AND path NOT IN (SELECT path FROM records WHERE kind = 'changelog')
GROUP BY path
ORDER BY count(*) DESC, path
