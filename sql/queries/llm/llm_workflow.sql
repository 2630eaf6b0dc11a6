WITH RECURSIVE reached (id, distance) USING KEY (id) AS (
    SELECT $id::VARCHAR, 0
    UNION ALL
    SELECT target, min(distance) + 1
    FROM reached JOIN (
        SELECT source, target FROM call_edges WHERE confident
        UNION ALL
        SELECT entity, unnest(starts) FROM entry_points
    ) ON source = id
    WHERE distance < 3 AND target NOT IN (SELECT id FROM recurring.reached)
    GROUP BY target
)
SELECT id FROM reached ORDER BY distance, id LIMIT $most
