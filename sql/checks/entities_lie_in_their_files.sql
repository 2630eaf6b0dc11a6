-- step: entities
-- blocking: no
-- description: Each entity's line range is valid and inside its file.
SELECT id, start_line, line, end_line, lines
FROM entities JOIN files USING (path)
WHERE NOT (1 <= start_line AND start_line <= line AND line <= end_line AND end_line <= greatest(lines, 1))
