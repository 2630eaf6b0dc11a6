-- stage: infer
-- domain: semantics
-- description: The texts to embed that depend on one file alone, with what `embedding_texts` ranks them by.
-- reads: entities, imports, file_roles
-- per_file: path from entities, imports, file_roles
WITH candidates AS (
    SELECT
        id, path, kind = 'file' AS is_file, role, visibility = 'public' AS is_public, left(doc, 240) AS doc,
        end_line - start_line + 1 AS lines,
        -- A file is named by its last folders, and anything else by its file and its qualified name.
        CASE WHEN kind = 'file' THEN regexp_extract(path, '([^/]+/){0,2}[^/]*$')
        ELSE parse_filename(path, true, 'forward_slash') || ' ' || regexp_replace(id[length(path) + 3:], '#\d+', '', 'g')
        END AS label
    FROM entities JOIN file_roles USING (path)
    WHERE role NOT IN ('generated', 'vendored') AND kind NOT IN ('field', 'variable', 'constant')
),
outlines AS (
    SELECT
        path,
        array_to_string(min_by(name, (start_line - end_line, id), 8) FILTER (parent = path), ' ') AS names,
        array_to_string(list_sort(list_distinct(min_by(name, (start_line - end_line, id), 16))), ', ') AS definitions
    FROM entities
    WHERE kind <> 'file'
    GROUP BY path
),
imported AS (
    SELECT path, array_to_string(list(DISTINCT coalesce(name, module) ORDER BY coalesce(name, module)), ', ') AS names
    FROM imports GROUP BY path
),
-- The words are names, which are split below. The prose is left as it was written.
facets AS (
    SELECT id, 'semantic' AS facet, label AS words, doc AS prose, if(is_file, names, NULL) AS more_words
    FROM candidates LEFT JOIN outlines USING (path)
    UNION ALL
    SELECT path, 'structural', definitions, '', NULL FROM outlines
    UNION ALL
    SELECT path, 'dependency', names, '', NULL FROM imported
)
SELECT
    id, path, facet,
    trim(concat_ws(
        '. ', words_of(words), nullif(regexp_replace(prose, '\s+', ' ', 'g'), ''),
        replace(regexp_replace(left(more_words, 200), '([a-z0-9])([A-Z])', '\1 \2', 'g'), '_', ' ')
    )) AS text,
    md5(text) AS text_hash, is_file, role, is_public, doc <> '' AS has_doc, lines
FROM facets JOIN candidates USING (id)
WHERE facet = 'semantic' OR role = 'source'
