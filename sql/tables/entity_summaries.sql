-- stage: synthesize
-- domain: semantics
-- description: Level 2 of the hierarchy: each entity in at most 50 tokens. `facts` is its signature, or what it defines,
--   and `quote` the first sentence of its doc comment. The text depends on nothing outside the entity.
-- reads: entities, component_files, parse_problems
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
        ) AS members
    FROM entities AS entity
),
texts AS (
    SELECT
        *,
        -- A long signature gives way to the quote, down to 80 characters.
        clipped(CASE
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
    if(quote IS NULL, 'structural', 'quoted') AS origin,
    tokens_in(text) AS tokens,
    [span(path, start_line, end_line)] AS evidence,
    if(quote IS NULL, deterministic(), absent('The quote is exact. Whether it is true of the code is not checked.')) AS confidence,
    defeater_if(
        path IN (SELECT path FROM parse_problems), 'coverage_gap', 'medium', path, 'The file was parsed only in part.'
    ) AS defeaters
FROM texts JOIN component_files USING (path)
