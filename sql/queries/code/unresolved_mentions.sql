-- The lines outside docs that hold a name as a word, where it is neither defined, imported nor resolved to anything.
WITH numbered AS (
    SELECT path, unnest(lines) AS text, generate_subscripts(lines, 1)::INTEGER AS line
    FROM (SELECT path, string_split(text, chr(10)) AS lines FROM contents WHERE contains(text, $name))
),
matches AS MATERIALIZED (
    SELECT path, line, is_code
    FROM numbered JOIN files USING (path)
    WHERE contains(text, $name) AND regexp_matches(text, $word_pattern) AND role NOT IN ('docs', 'vendored')
        AND NOT (is_code AND regexp_matches(text, '^\s*(#|//|/?\*)'))
        -- In resolved code a bare name is a local, so only a string, a symbol or a member counts.
        AND (depth <> 'resolved' OR regexp_matches(split_part(text, $name, 1), '["''`]|[.:>]$'))
),
explained AS (
    SELECT path, unnest(lines) AS line
    FROM graph_edges
    WHERE path IN (SELECT path FROM matches) AND (kind = 'module' OR name = $name OR ends_with(target, $name))
    UNION ALL
    SELECT path, unnest(if(id = $id, range(start_line, line + 1), [line])) FROM graph_entities WHERE name = $name
)
SELECT 'text', count(*), list(path || ':' || line ORDER BY is_code, path, line)[:3]
FROM matches ANTI JOIN explained USING (path, line)
HAVING count(*) > 0
