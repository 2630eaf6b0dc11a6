-- stage: infer
-- domain: semantics
-- description: The short text that stands for each file and entity in Qdrant, ranked by how soon to embed it.
-- reads: files, entities
WITH candidates AS (
    SELECT
        entities.id,
        path,
        kind = 'file' AS is_file,
        list_position(['source', 'docs', 'config', 'test'], role) AS role_order,
        coalesce(visibility, 'public') = 'public' AS is_public,
        coalesce(doc, '') AS doc,
        end_line - start_line AS length,
        -- A file is named by its last folders, and anything else by its file and its qualified name.
        CASE WHEN kind = 'file' THEN regexp_extract(path, '([^/]+/){0,2}[^/]*$')
        ELSE parse_filename(path, true, 'forward_slash') || ' ' || regexp_replace(id[length(path) + 3:], '#\d+', '', 'g')
        END AS label
    FROM entities JOIN files USING (path)
    WHERE role NOT IN ('generated', 'vendored') AND kind NOT IN ('field', 'variable', 'constant')
),
main_names AS (
    SELECT path, array_to_string(list(name ORDER BY start_line - end_line, id)[:8], ' ') AS names
    FROM entities
    WHERE kind <> 'file' AND parent = path
    GROUP BY path
),
texts AS (
    SELECT
        candidates.*,
        trim(concat_ws(
            '. ',
            lower(regexp_replace(regexp_replace(label, '([a-z0-9])([A-Z])', '\1 \2', 'g'), '[_./]+', ' ', 'g')),
            nullif(regexp_replace(left(doc, 240), '\s+', ' ', 'g'), ''),
            CASE WHEN is_file THEN replace(regexp_replace(left(names, 200), '([a-z0-9])([A-Z])', '\1 \2', 'g'), '_', ' ') END
        )) AS text
    FROM candidates LEFT JOIN main_names USING (path)
),
ranked AS (
    SELECT
        id, path, text,
        -- Importance: the project's own code, then what others may call, what is documented, and what is large.
        row_number() OVER (ORDER BY is_file DESC, role_order, is_public DESC, doc = '', length DESC, id) AS rank
    FROM texts
)
-- The first 3,000 take about 20 s on two cores, which is as long as a first `index` should wait.
SELECT id, path, text, md5(text) AS text_hash, rank, rank <= 3000 AS is_first FROM ranked
