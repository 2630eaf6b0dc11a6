-- Of some functions, those that other source files call, and whether each says what it demands or gives.
SELECT
    split_part(id, '::', 2) AS name, path, line,
    doc != '' OR id IN (SELECT subject FROM contract) OR regexp_matches(signature, '->|[\w?)]: ')
        OR language NOT IN ('python', 'jupyter', 'javascript', 'ruby', 'php') AS is_stated
FROM entities
WHERE id IN (SELECT unnest($ids::VARCHAR[])) AND id IN (
    SELECT target FROM call_edges
    WHERE confident AND split_part(source, '::', 1) != split_part(target, '::', 1)
        AND split_part(source, '::', 1) IN (SELECT path FROM file_roles WHERE is_source)
)
ORDER BY path, line
