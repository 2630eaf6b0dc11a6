WITH wanted AS (
    SELECT key, split_part(key, ':', 1)::INTEGER AS start_line, key[strpos(key, ':') + 1:] AS path
    FROM (SELECT unnest($keys::JSON::VARCHAR[]) AS key)
)
SELECT key, terms FROM chunks JOIN wanted USING (path, start_line)
