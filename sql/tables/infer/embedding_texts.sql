-- stage: infer
-- domain: semantics
-- description: The short text to embed for each file and entity, in order of priority.
-- reads: files, entities, imports, call_edges, file_ranks, guide_passages
WITH candidates AS (
    SELECT
        entities.id,
        path,
        kind = 'file' AS is_file,
        role,
        coalesce(visibility, 'public') = 'public' AS is_public,
        coalesce(doc, '') AS doc,
        -- Large, in a file that much depends on. Whole numbers, so that few edits change the order.
        round(log2((end_line - start_line + 1) * sqrt(greatest(file_ranks.score, 1e-9)))) AS importance,
        -- A file is named by its last folders, and anything else by its file and its qualified name.
        CASE WHEN kind = 'file' THEN regexp_extract(path, '([^/]+/){0,2}[^/]*$')
        ELSE parse_filename(path, true, 'forward_slash') || ' ' || regexp_replace(id[length(path) + 3:], '#\d+', '', 'g')
        END AS label
    FROM entities JOIN files USING (path) LEFT JOIN file_ranks USING (path)
    WHERE role NOT IN ('generated', 'vendored') AND kind NOT IN ('field', 'variable', 'constant')
),
outlines AS (
    SELECT
        path,
        array_to_string((list(name ORDER BY start_line - end_line, id) FILTER (parent = path))[:8], ' ') AS names,
        array_to_string(list(DISTINCT name ORDER BY name) FILTER (place <= 16), ', ') AS definitions
    FROM (
        SELECT *, row_number() OVER (PARTITION BY path ORDER BY start_line - end_line, id) AS place
        FROM entities WHERE kind <> 'file'
    )
    GROUP BY path
),
imported AS (
    SELECT path, array_to_string(list(DISTINCT coalesce(name, module) ORDER BY coalesce(name, module)), ', ') AS names
    FROM imports GROUP BY path
),
callers AS (
    SELECT path, array_to_string(list(name ORDER BY calls DESC, name)[:16], ', ') AS names
    FROM (
        SELECT callee.path, caller.name, count(*) AS calls
        FROM call_edges JOIN entities AS caller ON caller.id = source JOIN entities AS callee ON callee.id = target
        WHERE confident AND caller.path <> callee.path
        GROUP BY ALL
    )
    GROUP BY path
),
-- The words are names, which are split below. The prose is left as it was written.
facets AS (
    SELECT id, 'semantic' AS facet, label AS words, left(doc, 240) AS prose, if(is_file, names, NULL) AS more_words
    FROM candidates LEFT JOIN outlines USING (path)
    UNION ALL
    SELECT id, 'structural', definitions, '', NULL FROM candidates JOIN outlines USING (path) WHERE is_file AND role = 'source'
    UNION ALL
    SELECT id, 'dependency', names, '', NULL FROM candidates JOIN imported USING (path) WHERE is_file AND role = 'source'
    UNION ALL
    SELECT id, 'usage', names, '', NULL FROM candidates JOIN callers USING (path) WHERE is_file AND role = 'source'
),
texts AS (
    SELECT
        id, facet, NULL::INTEGER AS line, 0 AS number,
        trim(concat_ws(
            '. ',
            lower(regexp_replace(regexp_replace(left(words, 300), '([a-z0-9])([A-Z])', '\1 \2', 'g'), '[_./]+', ' ', 'g')),
            nullif(regexp_replace(prose, '\s+', ' ', 'g'), ''),
            replace(regexp_replace(left(more_words, 200), '([a-z0-9])([A-Z])', '\1 \2', 'g'), '_', ' ')
        )) AS text
    FROM facets
    UNION ALL
    SELECT path, 'passage', line, row_number() OVER (ORDER BY number, path), text FROM guide_passages
),
ranked AS (
    SELECT
        id, path, facet, line, text,
        row_number() OVER (ORDER BY
            CASE
                WHEN facet = 'semantic' AND is_file AND role IN ('source', 'docs') THEN 1
                -- The start of every guide, up to a quarter of the first texts.
                WHEN facet = 'passage' THEN if(number <= 750, 2, 5)
                WHEN is_file THEN if(role = 'source', 3, 5)
                ELSE if(role = 'source', 4, 6)
            END,
            number, facet DESC, list_position(['source', 'docs', 'config', 'test'], role), is_public DESC,
            doc = '', importance DESC, id
        ) AS rank
    FROM texts JOIN candidates USING (id)
)
-- The first 3,000 take about 20 s on two cores, which is as long as a first `index` should wait.
SELECT id, path, facet, line, text, md5(text) AS text_hash, rank, rank <= 3000 AS is_first FROM ranked
