-- stage: synthesize
-- domain: semantics
-- description: Level 2 summaries: each entity in at most 50 tokens. `facts` is its signature or what it defines, and
--   `quote` is the first sentence of its doc comment. An LLM summary, if any, replaces the quote in the text. The text
--   depends on nothing outside the entity.
-- reads: entities, component_files, parse_problems, librarian_understanding
-- view: yes
WITH parts AS (
    SELECT
        id, name, kind, path, start_line, line, end_line, complexity,
        CASE WHEN signature = '' OR kind = 'heading' THEN kind || ' ' || name ELSE regexp_replace(signature, '\s+', ' ', 'g') END AS facts,
        -- A page's doc starts with its title.
        nullif(first_sentence(opening_of(
            if(language IN ('markdown', 'restructuredtext'), regexp_replace(doc, '\n\n', ': '), doc)
        )), '') AS quote,
        (
            SELECT list(member.name ORDER BY member.visibility <> 'public', member.kind IN ('variable', 'field', 'constant'), member.line, member.id)
            FROM entities AS member
            WHERE member.parent = entity.id AND entity.complexity = 0
        ) AS members,
        said.* EXCLUDE (entity_id)
    FROM entities AS entity LEFT JOIN (
        SELECT entity_id, summary, provenance, confidence AS model_confidence, defeaters AS model_doubts
        FROM librarian_understanding WHERE summary IS NOT NULL
    ) AS said ON entity_id = id
),
texts AS (
    SELECT
        *,
        -- A long signature gives way to the quote, down to 80 characters.
        clipped(CASE
            WHEN summary IS NOT NULL THEN clipped(facts, greatest(50, 197 - length(summary))) || ' — ' || summary
            WHEN quote IS NOT NULL THEN clipped(facts, greatest(80, 197 - length(quote))) || ' '
                || in_quotes(quote, greatest(119, 199 - length(facts)))
            WHEN length(facts) > 140 THEN facts
            ELSE concat_ws('. ', facts, listed('Defines', members, 174 - length(facts)))
        END, 200) AS text
    FROM parts
)
SELECT
    id, name, kind, path, start_line, line, end_line, complexity, component, facts, quote,
    text,
    CASE WHEN summary IS NOT NULL THEN 'llm' WHEN quote IS NULL THEN 'structural' ELSE 'quoted' END AS origin,
    provenance,
    tokens_in(text) AS tokens,
    [span(path, start_line, end_line)] AS evidence,
    coalesce(model_confidence, if(
        quote IS NULL, deterministic(), absent('The quote is exact. Whether it is true of the code is not checked.')
    )) AS confidence,
    defeater_if(
        path IN (SELECT path FROM parse_problems), 'coverage_gap', 'medium', path, 'The file was parsed only in part.'
    ) || coalesce(model_doubts, no_defeaters()) AS defeaters
FROM texts JOIN component_files USING (path)
