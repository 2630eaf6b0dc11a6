-- Callees and callers by turns, so that a few of the first have both. Then the tests that call it.
WITH linked AS (
    SELECT target AS id, 'called by' AS relation, rule FROM call_edges WHERE source = $id AND confident
    UNION ALL
    SELECT source, 'calls', rule FROM call_edges WHERE target = $id AND confident
),
placed AS (
    SELECT id, relation, role = 'test' AS is_test, rule LIKE '%dispatch' AS is_virtual, complexity
    FROM linked JOIN entities USING (id) JOIN file_roles USING (path)
    WHERE id <> $id
    QUALIFY row_number() OVER (PARTITION BY id ORDER BY relation) = 1
)
SELECT id, relation
FROM placed
ORDER BY is_test, row_number() OVER (PARTITION BY is_test, relation ORDER BY is_virtual, complexity DESC, id), relation
