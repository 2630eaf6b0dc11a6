-- The functions of source files that are, or lie in, some entities. One inside another function goes with that one.
SELECT DISTINCT inside.id
FROM entities AS around
JOIN entities AS inside ON inside.path = around.path AND inside.line BETWEEN around.line AND around.end_line
JOIN file_roles ON file_roles.path = inside.path
WHERE around.id IN (SELECT unnest($ids::VARCHAR[])) AND is_source AND inside.complexity > 0
    AND (inside.id = around.id OR inside.parent NOT IN (SELECT id FROM entities WHERE complexity > 0))
ORDER BY inside.id
