SELECT
    format('{} -> {}', first_few(list(DISTINCT name_of(source) ORDER BY name_of(source))), first_few(list(DISTINCT name_of(target) ORDER BY name_of(target)))) AS text,
    [span(path, min(lines[1]), min(lines[1]))] AS evidence
FROM resolutions JOIN file_roles USING (path) JOIN (SELECT path, language FROM files) USING (path) JOIN call_rules USING (language, rule)
WHERE is_source AND confident AND kind IN ('call', 'called') AND target IN (FROM scope_entities) AND source NOT IN (FROM scope_entities)
GROUP BY path
ORDER BY is_example(path), count(*) DESC, path
