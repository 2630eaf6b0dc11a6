-- missing: No test is known to reach this code.
-- action: Write one, or import a coverage report: librarian ingest coverage.xml
WITH reaching AS (
    SELECT subject, coalesce(distance, 1) AS distance, unnest(list_distinct(reached_by || run_by)) AS test
    FROM test_coverage WHERE subject IN (FROM scope_entities)
    UNION ALL
    SELECT target, 1, source FROM resolutions JOIN file_roles USING (path)
    WHERE role = 'test' AND target IN (FROM scope_entities) AND kind IN ('call', 'called')
    UNION ALL
    -- A test that is named after the target usually reaches it through a framework, which the call graph lacks.
    SELECT own.id, 0, test.id
    FROM entities AS own, entities AS test JOIN file_roles USING (path), asked
    WHERE list_contains(ids, own.id) AND role = 'test' AND test.kind IN ('function', 'method') AND length(own.name) > 5
        AND starts_with(lower(replace(test.name, '_', '')), 'test' || lower(replace(own.name, '_', '')))
),
named AS (
    -- A function inside a test stands for that test.
    SELECT path, coalesce(nullif(regexp_extract(name_of(id), '(?:^|\.)(test_\w+)\.', 1), ''), name) AS name,
        min(line) AS line, min(distance) AS distance, count(DISTINCT subject) AS reached
    FROM reaching JOIN entities ON id = test
    WHERE kind <> 'file'
    GROUP BY ALL
)
SELECT
    first_few(list(name ORDER BY distance, NOT regexp_matches(name, '(?i)test'), reached DESC, line))
        || if(min(distance) > 1, ', through other code', '') AS text,
    [span(path, arg_min(line, (distance, NOT regexp_matches(name, '(?i)test'), -reached, line)), NULL)] AS evidence
FROM named
GROUP BY path
ORDER BY min(distance), sum(reached / distance::DECIMAL) DESC, path
