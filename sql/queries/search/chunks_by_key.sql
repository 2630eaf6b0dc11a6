-- A key is `start_line:path`, as the text index holds it. JSON is bound many times faster than a list.
WITH wanted AS (
    SELECT key, split_part(key, ':', 1)::INTEGER AS start_line, key[strpos(key, ':') + 1:] AS path
    FROM (SELECT unnest($keys::JSON::VARCHAR[]) AS key)
)
SELECT key, entity, path, start_line, end_line FROM chunks JOIN wanted USING (path, start_line)
