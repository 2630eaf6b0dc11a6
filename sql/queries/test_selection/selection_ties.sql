-- Each way, besides those of selection_uses.sql, in which running `source` can run or read `target`.
WITH ties (target, source, verb, line) AS (
    SELECT source, target, 'is overridden by', NULL::INTEGER FROM inheritance WHERE kind = 'overrides' AND target IS NOT NULL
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
    FROM resolutions AS uses JOIN entities AS method
        ON directory_of(method.path) = directory_of(uses.path)
        AND regexp_extract(method.id, '::(\w+)\.\w+$', 1) = split_part(target, '::', 2)
    WHERE ends_with(uses.path, '_test.go') AND ends_with(method.path, '_test.go') AND regexp_matches(source, '::Test\w*$')
        AND uses.kind IN ('call', 'called', 'value', 'type', 'extends', 'implements')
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
SELECT target, source, verb, min(line) FROM ties WHERE source <> target GROUP BY ALL
