-- The definitions that a noted one may have become, with their lines: those with its name, in its file, or with its
-- signature and length. The likeliest are kept.
WITH described AS (
    SELECT
        id, name, path, start_line AS line, end_line, signature, end_line - start_line + 1 AS length,
        string_split(name, '.')[-1] AS own_name
    FROM entities
    WHERE kind <> 'file' AND end_line - start_line + 1 BETWEEN $length // 3 AND $length * 3
),
likeliest AS (
    SELECT id, path, line, end_line, length = $length AND md5(replace(signature, own_name, '')) = $signature AS is_twin
    FROM described
    WHERE own_name = $name OR path = $path OR is_twin
    ORDER BY name = $key DESC, is_twin AND (own_name = $name OR path = $path) DESC, path = $path DESC,
        own_name = $name DESC, abs(length - $length), id
    LIMIT $most
)
SELECT id, path, line, string_split(text, chr(10))[line:end_line]
FROM likeliest JOIN contents USING (path)
WHERE text IS NOT NULL
ORDER BY id
