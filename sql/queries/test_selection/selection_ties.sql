-- Each way in which running `source` can run or read `target`.
WITH uses AS (
    SELECT path, source, kind, target, rule, lines FROM resolutions
    WHERE target IS NOT NULL AND kind IN ('call', 'called', 'value', 'type', 'extends', 'implements')
    UNION ALL
    SELECT path, source, kind, override, dispatches.rule, lines
    FROM resolutions JOIN dispatches ON dispatches.type = resolutions.type AND method = target
    WHERE kind = 'call' AND NOT is_crowded
    UNION ALL
    SELECT resolutions.path, source, 'call', namesakes.id, NULL, resolutions.lines
    FROM resolutions
    JOIN (
        SELECT id, name, language FROM entities WHERE complexity > 0
        QUALIFY count(*) OVER (PARTITION BY name, language) <= $most_namesakes
    ) AS namesakes USING (name)
    JOIN files ON files.path = resolutions.path AND files.language = namesakes.language
    WHERE kind = 'call' AND rule = 'unresolved'
),
-- A decorator, or a variable's first value, is recorded for the class or file around it, but matters to its own entity.
placed AS (
    SELECT uses.* EXCLUDE (source), coalesce(member.id, source) AS source
    FROM (SELECT * EXCLUDE (lines), unnest(lines) AS line FROM uses) AS uses
    LEFT JOIN entities AS member ON member.parent = source AND uses.line BETWEEN member.start_line AND member.end_line
),
ties (target, source, verb, line) AS (
    SELECT
        target, source,
        CASE kind
            WHEN 'call' THEN if(confident, 'calls', 'perhaps calls')
            WHEN 'called' THEN 'calls' WHEN 'value' THEN 'uses' WHEN 'type' THEN 'uses the type' ELSE 'extends'
        END,
        line
    FROM placed JOIN files USING (path) LEFT JOIN call_rules USING (language, rule)
    UNION ALL
    SELECT source, target, 'is overridden by', NULL FROM inheritance WHERE kind = 'overrides' AND target IS NOT NULL
    UNION ALL
    SELECT
        target, source,
        CASE
            WHEN NOT confident THEN 'perhaps uses'
            -- A test may send the URL in a way that is not followed. It seldom follows a page's link.
            WHEN rule = 'link' THEN if(role = 'test', 'builds a URL for', 'links to')
            WHEN verb LIKE 'requests % of' THEN 'requests the route of'
            ELSE verb
        END,
        lines[1]
    FROM app_edges LEFT JOIN (SELECT path, role FROM files) USING (path)
    WHERE verb NOT IN ('migrates', 'defines')
    UNION ALL
    -- A Go test runs the methods of the suite that it makes, as in testify's `suite.Run(t, new(Suite))`.
    SELECT method.id, source, 'runs', uses.lines[1]
    FROM uses JOIN entities AS method
        ON directory_of(method.path) = directory_of(uses.path)
        AND regexp_extract(method.id, '::(\w+)\.\w+$', 1) = split_part(target, '::', 2)
    WHERE ends_with(uses.path, '_test.go') AND ends_with(method.path, '_test.go') AND regexp_matches(source, '::Test\w*$')
        AND regexp_matches(method.name, '^(Test|Set[Uu]p|TearDown|(Before|After)Test$)')
    UNION ALL
    SELECT parent, id, 'is a column of', NULL FROM app_entities WHERE kind = 'column'
    UNION ALL
    SELECT entity, owner, 'starts a process that may run', sites.line
    FROM entry_points, sites JOIN files USING (path)
    WHERE entry_points.kind IN ('main', 'command') AND sites.category = 'process' AND role = 'test'
    UNION ALL
    SELECT model, client, 'mirrors', line FROM shared_types
    UNION ALL
    SELECT target, source, 'imports', NULL FROM file_edges
    UNION ALL
    SELECT path, other_path, 'usually changes with', NULL FROM cochange
    WHERE together >= $fewest_commits AND share >= $least_share
        AND path IN (SELECT path FROM files WHERE role <> 'test') AND other_path IN (SELECT path FROM files WHERE role = 'test')
)
SELECT target, source, verb, min(line) FROM ties WHERE source <> target GROUP BY ALL ORDER BY ALL
