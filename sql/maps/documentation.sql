-- question: What is documented, and what is stale? Broken links and mentions of removed code; then pages that mention
--   code named in later commits; then public entities, the most used undocumented ones first.
-- column subject: A page's path, or a public entity's id
-- column kind: page, or the entity's kind
-- column status: A page is gone, broken_link, behind or unchecked. An entity is documented, mentioned, inherited or undocumented
-- column commits_since: How many commits since the page's last change name code that it mentions
-- column used_by: How many other source files use the entity
-- column file_rank: How much its file is depended on. 1 is the most
-- column detail: The broken mention, or the latest of those commits
-- main: kind, status, detail
-- domain: quality
-- evidence: Docstrings, Markdown, reStructuredText, history
-- reads: page_facts, page_problems, mention_targets, entities, file_roles, file_ranks, inheritance, file_changes, records,
--   commits, file_history, cross_file_uses
-- gaps: language, parsing, history
-- order: list_position(['gone', 'broken_link', 'behind', 'undocumented'], status), commits_since DESC, used_by DESC,
--   file_rank, kind <> 'class', evidence
WITH mentions AS (
    SELECT page_facts.path AS page, page_facts.line, id, entities.name, entities.path
    FROM page_facts JOIN mention_targets ON mention = text JOIN entities ON id = subject
    WHERE page_facts.kind = 'code' AND page NOT IN (SELECT path FROM records WHERE kind = 'changelog')
),
-- That a file has changed says little about one name in it, so the commit must speak of that name. A plain word counts
-- only where it is set as code.
spoken AS (
    SELECT
        id AS commit, subject AS said,
        unnest(regexp_extract_all(subject, '`[\w.]+|\w+\(\)|\b\w*(?:[a-z]_[a-z]|[a-z][A-Z])\w*')) AS word
    FROM commits
),
later AS (
    SELECT page, min(mentions.line) AS line, commit, position, said
    FROM mentions
    JOIN spoken ON regexp_extract(word, '(\w+)\W*$', 1) = mentions.name
    JOIN file_history USING (commit, path)
    JOIN file_changes AS own ON own.path = page
    WHERE position > own.positions[-1] AND NOT is_bulk
        AND NOT regexp_matches(said, '^(chore|style|refactor|test|perf|docs?)\b|\btyp(os?|ing|e (hint|annotation)s?)\b', 'i')
    GROUP BY ALL
),
behind AS (
    SELECT
        page AS path, count(*) AS commits_since, arg_max(said, position) AS said, arg_max(line, position) AS line,
        list(commit_pointer(commit) ORDER BY position DESC)[:5] AS changes
    FROM later
    GROUP BY page
),
pages AS (
    SELECT
        path AS subject, 'page' AS kind,
        CASE WHEN commits_since > 0 THEN 'behind' ELSE 'unchecked' END AS status,
        'Since: ' || said AS detail, commits_since,
        [span(path, behind.line, behind.line)] || coalesce(changes, []) AS evidence,
        absent('Mentions and commits are matched to code by name.') AS confidence
    FROM entities JOIN file_roles USING (path) LEFT JOIN behind USING (path)
    WHERE kind = 'file' AND role = 'docs' AND language IN ('markdown', 'restructuredtext')
),
public AS (
    SELECT
        one.id, one.kind, one.path, one.line, one.end_line, one.doc <> '' AS has_doc, rank,
        owner.kind IN ('interface', 'trait') AND owner.doc <> '' AS is_described_above
    FROM entities AS one
    JOIN entities AS owner ON owner.id = one.parent
    JOIN file_roles ON file_roles.path = one.path AND is_source
    JOIN file_ranks ON file_ranks.path = one.path
    WHERE one.visibility = 'public' AND owner.visibility = 'public' AND owner.kind NOT IN ('function', 'method', 'constructor')
        AND one.kind NOT IN ('file', 'field', 'variable', 'constant', 'constructor', 'namespace') AND NOT starts_with(one.name, '__')
        AND NOT is_migration(one.path)
        -- An accessor's name says what it does.
        AND NOT (one.doc = '' AND one.kind = 'method' AND regexp_matches(one.name, '^(get|set|is)[A-Z]') AND one.end_line - one.line <= 2)
        -- The language says what these do.
        AND NOT (one.kind = 'method' AND one.name IN ('String', 'Error', 'toString', 'ToString', 'equals', 'Equals', 'hashCode', 'to_s'))
    -- Of overloads, one with a doc speaks for all.
    QUALIFY row_number() OVER (PARTITION BY regexp_replace(one.id, '#\d+$', '') ORDER BY has_doc DESC, one.line, one.id) = 1
),
users AS (
    SELECT target AS id, count(DISTINCT path) AS used_by
    FROM cross_file_uses SEMI JOIN (FROM file_roles WHERE is_source) USING (path)
    WHERE coalesce(rule, '') NOT IN ('shared_name', 'unique_name', 'ambiguous')
    GROUP BY target
),
described AS (
    SELECT
        id AS subject, kind,
        CASE
            WHEN has_doc THEN 'documented'
            WHEN places IS NOT NULL THEN 'mentioned'
            WHEN is_described_above THEN 'inherited'
            WHEN id IN (SELECT source FROM inheritance JOIN entities ON entities.id = target WHERE inheritance.kind = 'overrides' AND doc <> '') THEN 'inherited'
            ELSE 'undocumented'
        END AS status,
        used_by, rank AS file_rank, [span(path, line, end_line)] || coalesce(places, []) AS evidence,
        CASE WHEN has_doc THEN deterministic() ELSE absent('It has no doc comment. Pages are searched by its name.') END AS confidence
    FROM public LEFT JOIN users USING (id)
    LEFT JOIN (SELECT id, list(span(page, line, line) ORDER BY page, line)[:5] AS places FROM mentions GROUP BY id) USING (id)
),
problems AS (
    SELECT
        path AS subject, 'page' AS kind, page_problems.kind AS status, target || ': ' || detail AS detail,
        [span(path, line, line)] AS evidence, absent('A file or name that is generated or ignored by git is not seen.') AS confidence
    FROM page_problems
)
SELECT subject, kind, status, commits_since, used_by, file_rank, detail, evidence, confidence, no_defeaters() AS defeaters
FROM (FROM problems UNION ALL BY NAME FROM pages UNION ALL BY NAME FROM described)
