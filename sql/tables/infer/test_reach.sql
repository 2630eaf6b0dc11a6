-- stage: infer
-- domain: testing
-- description: Each entity that tests can reach through confident calls and uses, with the distance and the nearest
--   tests.
-- reads: call_edges, function_uses, dispatches, call_rules, file_roles, entity_facts
WITH RECURSIVE edges AS MATERIALIZED (
    -- Nobody has measured how often a use leads to a call, so it has no chance.
    SELECT source, target, max(chance) AS chance
    FROM (
        SELECT source, target, chance FROM call_edges WHERE confident
        UNION ALL BY NAME FROM function_uses
        UNION ALL BY NAME
        SELECT method AS source, override AS target FROM dispatches JOIN file_roles ON path = split_part(method, '::', 1)
        SEMI JOIN (SELECT language AS written_in, rule FROM call_rules WHERE confident) USING (written_in, rule)
        WHERE is_crowded
    )
    WHERE split_part(target, '::', 1) NOT IN (SELECT path FROM file_roles WHERE role = 'test')
    GROUP BY ALL
),
reached (entity, distance, tests, direct_tests, chance) USING KEY (entity) AS (
    SELECT target, 1, min(source, 5), count(*), max(chance)
    FROM edges
    WHERE split_part(source, '::', 1) IN (SELECT path FROM file_roles WHERE role = 'test')
    GROUP BY target
    UNION ALL
    SELECT target, min(distance) + 1, list_sort(list_distinct(min(tests[1], 5))), 0, max(reached.chance * edges.chance)
    FROM reached JOIN edges ON source = entity
    WHERE target NOT IN (SELECT entity FROM recurring.reached)
    GROUP BY target
)
-- Classes, variables and templates only pass a use on.
FROM reached WHERE chance IS NOT NULL OR entity IN (SELECT id FROM entity_facts WHERE complexity > 0)
