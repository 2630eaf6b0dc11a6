-- Callees in the order of their calls, then callers, then the tests that call it.
-- With $by_turns, callees and callers alternate and the largest lead, so that the first few have the most to tell.
WITH linked AS (
    SELECT target AS id, 'called by' AS relation, rule FROM call_edges WHERE source = $id AND confident
    UNION ALL
    SELECT source, 'calls', rule FROM call_edges WHERE target = $id AND confident
),
sites AS (
    SELECT target AS id, min(lines[1]) AS site FROM resolutions WHERE source = $id GROUP BY target
),
placed AS (
    SELECT id, relation, role = 'test' AS is_test, rule LIKE '%dispatch' AS is_virtual, complexity, site
    FROM linked JOIN entities USING (id) JOIN file_roles USING (path) LEFT JOIN sites USING (id)
    WHERE id <> $id
    QUALIFY row_number() OVER (PARTITION BY id ORDER BY relation) = 1
)
SELECT id, relation
FROM placed
ORDER BY
    is_test, if($by_turns, row_number() OVER (PARTITION BY is_test, relation ORDER BY is_virtual, complexity DESC, id), 0),
    relation, site, id
