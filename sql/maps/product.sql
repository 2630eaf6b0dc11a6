-- question: What is the product meant to do? Each requirement, scenario and feature, with the code and tests tied to it.
-- column subject: The page that states it
-- column kind: requirement, scenario, feature or release_note
-- column label: Its id, title or release
-- column status: tested, code_only, named_alike or untraced
-- column code: The source code tied to it
-- column tests: The tests tied to it
-- column text: Its text, as written
-- main: kind, status, text
-- domain: tribal
-- evidence: Requirement ids, Gherkin, lists of features, what changelogs say was added, commits
-- reads: page_facts, records, record_links, mention_targets, contents, entities, file_roles, test_reach, commit_facts,
--   file_history, package_uses
-- gaps: product, history
-- order: list_position(['requirement', 'scenario', 'feature', 'release_note'], kind),
--   kind = 'release_note' AND status = 'untraced', evidence
WITH announced AS (
    SELECT records.path, records.line, records.end_line, text, title AS label
    FROM records
    ASOF LEFT JOIN (SELECT path, line, name FROM entities WHERE kind = 'heading') AS heading
        ON heading.path = records.path AND heading.line <= records.line
    WHERE kind = 'changelog' AND (
        regexp_matches(name, '^\W*(added|(new )?features?|new)\W*$', 'i')
        OR (regexp_matches(text, '^(add(s|ed)?|feat|new|introduce[ds]?|support)\b', 'i') AND NOT regexp_matches(coalesce(name, ''), 'fix|internal|doc', 'i'))
    )
),
items AS (
    SELECT *, row_number() OVER (ORDER BY path, line, kind, label, text) AS item
    FROM (
        SELECT path, line, end_line, text, label, kind FROM page_facts
        WHERE kind IN ('requirement', 'scenario', 'feature') AND path NOT IN (SELECT path FROM records WHERE kind = 'changelog')
        UNION ALL
        SELECT *, 'release_note' FROM announced
    )
),
-- The text of code is read only if a page gives something to look for.
texts AS MATERIALIZED (
    SELECT path, text
    FROM contents
    WHERE path IN (
        SELECT path FROM file_roles
        WHERE is_code AND role IN ('source', 'test') AND EXISTS (FROM items WHERE kind IN ('requirement', 'scenario'))
    )
),
code_lines AS MATERIALIZED (
    SELECT path, unnest(lines) AS text, generate_subscripts(lines, 1) AS line
    FROM (
        SELECT path, split(text, chr(10)) AS lines
        FROM texts
        WHERE regexp_matches(text, '[A-Z]-\d|\b([Gg]iven|[Ww]hen|[Tt]hen|[Ss]tep)[( ]+(parsers|["''`/])')
    )
),
cited AS (
    SELECT item, found.path, found.line
    FROM (SELECT path, line, unnest(regexp_extract_all(text, '\b[A-Z]+(-[A-Z]+)*-\d+(\.\d+)*\b')) AS label FROM code_lines) AS found
    JOIN items USING (label)
    WHERE kind = 'requirement'
),
definitions AS (
    -- The literal start of a step definition's pattern.
    SELECT path, line, regexp_extract(text, '\b(?:[Gg]iven|[Ww]hen|[Tt]hen|[Ss]tep|And)[( ]+(?:parsers\.\w+\(\s*)?[ru@]?["''`/]\^?([^"''`{(\\$/]*)', 1) AS opening
    FROM code_lines
),
steps AS (
    SELECT item, definitions.path, definitions.line
    FROM page_facts AS step
    JOIN items ON items.kind = 'scenario' AND items.path = step.path AND step.line BETWEEN items.line AND items.end_line
    JOIN definitions ON length(opening) >= 6 AND left(opening, 6) = left(step.text, 6) AND starts_with(step.text, opening)
    WHERE step.kind = 'step'
    QUALIFY length(opening) = max(length(opening)) OVER (PARTITION BY item, step.line)
),
placed AS (
    -- A comment or decorator just above a definition is about it.
    SELECT item, first(id ORDER BY end_line - start_line, id) AS subject
    FROM (FROM cited UNION FROM steps) AS place
    JOIN entities ON entities.path = place.path AND place.line BETWEEN start_line - 1 AND end_line AND kind NOT IN ('field', 'variable')
    GROUP BY item, place.path, place.line
),
shipped AS (
    -- A release note names its commit, or its pull request or issue.
    SELECT item, commit FROM (SELECT item, unnest(regexp_extract_all(text, '\b[0-9a-f]{7,64}\b')) AS id FROM items WHERE kind = 'release_note')
    JOIN commit_facts ON left(commit, 7) = left(id, 7)
    UNION
    SELECT item, commit
    FROM (SELECT item, unnest(regexp_extract_all(text, '(?:#|\. )(\d{2,7})\b', 1))::INTEGER AS number FROM items WHERE kind = 'release_note')
    JOIN (SELECT commit, unnest([pull_request] || [each.number FOR each IN issues IF each.closes]) AS number FROM commit_facts) USING (number)
),
changed AS (
    SELECT item, path, position < last AS is_rewritten
    FROM shipped
    JOIN file_history USING (commit)
    JOIN (SELECT path, max(position) AS last FROM file_history WHERE is_edit GROUP BY path) USING (path)
    WHERE NOT is_bulk AND path IN (SELECT path FROM file_roles WHERE is_code)
),
-- Code moves on, so a file that has changed since must still speak of the note. It needs one of the names that the note
-- quotes or spells as code; or, where there are none, most of its words.
clues AS (
    SELECT item, clue, len(names) > 0 AS is_name
    FROM (
        SELECT item, names, unnest(list_distinct(if(len(names) > 0, names, words))) AS clue
        FROM (
            SELECT
                item,
                [regexp_replace(lower(name), '[ _"-]', '', 'g') FOR name IN regexp_extract_all(text, '"\w[\w -]{2,40}"|\$\w{3,}|\b[A-Za-z]*_\w{3,}')] AS names,
                [
                    left(word, 5) FOR word IN regexp_extract_all(regexp_replace(lower(text), '\([^)]*\)|https?:\S+', '', 'g'), '[a-z]{4,}')
                    IF NOT regexp_full_match(word, 'add\w*|feat\w*|support\w*|introduce\w*|option\w*|ability|functionality|allow\w*|when|with|that|from|which|into|this')
                ] AS words
            FROM items
            WHERE item IN (SELECT item FROM changed WHERE is_rewritten)
        )
    )
),
sought AS (
    SELECT item, path, clue, is_name FROM changed JOIN clues USING (item) WHERE is_rewritten
),
present AS (
    SELECT path, unnest(list_filter(clues, lambda clue: contains(squeezed, clue))) AS clue, true AS is_present
    FROM (
        SELECT path, clues, replace(replace(replace(lower(text), ' ', ''), '_', ''), '-', '') AS squeezed
        FROM (SELECT path, list(DISTINCT clue ORDER BY clue) AS clues FROM sought GROUP BY path)
        JOIN (FROM contents WHERE path IN (SELECT path FROM sought)) USING (path)
    )
),
left_behind AS (
    SELECT item, path
    FROM sought LEFT JOIN present USING (path, clue)
    GROUP BY item, path, is_name
    HAVING if(is_name, count(is_present) = 0, 3 * count(is_present) < 2 * count(*))
),
ties AS (
    SELECT item, subject, true AS is_named FROM placed
    UNION
    SELECT item, subject, true FROM items JOIN record_links USING (path, line) WHERE kind = 'release_note'
    UNION
    SELECT item, subject, true
    FROM items
    LEFT JOIN (SELECT path, line, end_line AS section_end FROM entities WHERE kind = 'heading') USING (path, line)
    JOIN page_facts AS fact ON fact.kind = 'code' AND fact.path = items.path AND fact.line BETWEEN items.line AND coalesce(section_end, items.end_line)
    JOIN mention_targets ON mention = fact.text
    WHERE items.kind <> 'release_note'
    UNION
    SELECT item, path, false FROM changed ANTI JOIN left_behind USING (item, path)
),
sorted AS (
    SELECT item, subject, bool_or(is_named) AS is_named, role
    FROM ties JOIN file_roles ON path = split_part(subject, '::', 1)
    WHERE is_code AND role IN ('source', 'test')
    GROUP BY ALL
),
-- A feature seldom names its code, but its words can spell a name: "config adapters", "ZeroSSL".
words AS (
    SELECT item, unnest(found) AS word, unnest(found[2:]) AS next
    FROM (SELECT item, regexp_extract_all(text, '[A-Za-z][A-Za-z0-9]*') AS found FROM items WHERE kind = 'feature')
),
terms AS (
    SELECT item, lower(word || regexp_replace(next, 's$', '')) AS term, true AS may_continue
    FROM words
    WHERE least(length(word), length(next)) >= 4
    UNION
    SELECT item, lower(word), regexp_matches(word, '[a-z][A-Z]') FROM words WHERE regexp_matches(word, '^[A-Z](\w{6}|[A-Z]{3})')
        -- The product's own name, which its README's title has, says nothing about a feature.
        AND lower(word) NOT IN (
            SELECT unnest(regexp_extract_all(lower(arg_min(name, line)), '\w+')) FROM entities WHERE kind = 'heading' AND path ILIKE 'readme.%'
        ) AND word NOT IN ('HTTP', 'HTTPS', 'HTML')
),
names AS (
    SELECT lower(regexp_replace(name, '[_-]|\.\w+$', '', 'g')) AS name, id, kind = 'file' AS is_file
    FROM entities SEMI JOIN (FROM file_roles WHERE is_source) USING (path)
    WHERE EXISTS (FROM terms) AND kind NOT IN ('field', 'variable', 'constant')
    UNION
    SELECT lower(regexp_replace(regexp_extract(path, '([^/]*)/[^/]*$', 1), '[_-]', '', 'g')), path, true
    FROM file_roles
    WHERE is_source AND EXISTS (FROM terms)
),
alike AS (
    SELECT item, list(subject ORDER BY place, subject)[:5] AS alike
    FROM (
        SELECT item, subject, min(rank) AS place
        FROM (
            SELECT item, id AS subject, 1 - is_file::INTEGER AS rank
            FROM terms JOIN names ON left(name, 4) = left(term, 4) AND starts_with(name, term)
            WHERE may_continue OR (is_file AND name = term)
            UNION ALL
            -- "Redis for queues" is about a package. "Redis Cloud", or one that is named further on, is not.
            SELECT item, package_uses.path, 2
            FROM items JOIN package_uses ON key = lower(regexp_extract(text, '^\W*([\w-]+)(?:,| [a-z])', 1))
            WHERE kind = 'feature' AND package_uses.path IN (SELECT path FROM file_roles WHERE is_source)
        )
        GROUP BY item, subject
        QUALIFY min(rank) <> 1 OR min(min(rank)) OVER (PARTITION BY item) > 0  -- A file's name says more than one inside a file
    )
    GROUP BY item
),
tied AS (
    SELECT
        item,
        list(subject ORDER BY NOT is_named, subject) FILTER (role = 'source') AS code,
        list(subject ORDER BY NOT is_named, subject) FILTER (role = 'test') AS own_tests,
        flatten(list(tests ORDER BY subject) FILTER (distance = 1)) AS callers
    FROM sorted LEFT JOIN test_reach ON entity = subject AND role = 'source'
    GROUP BY item
)
SELECT
    path AS subject, kind, nullif(label, '') AS label,
    CASE
        WHEN own_tests IS NOT NULL OR len(callers) > 0 THEN 'tested'
        WHEN code IS NOT NULL THEN 'code_only'
        WHEN alike IS NOT NULL THEN 'named_alike'
        ELSE 'untraced'
    END AS status,
    coalesce(code, alike, []) AS code,
    coalesce(own_tests, list_sort(list_distinct(callers)), []) AS tests,
    text,
    [span(path, line, end_line)]
        || [whole_file(file) FOR file IN list_sort(list_distinct([split_part(id, '::', 1) FOR id IN coalesce(tied.code, alike, []) || coalesce(own_tests, [])]))] AS evidence,
    absent('It is quoted as written. Code is tied to it by ids, names and commits.') AS confidence,
    no_defeaters() AS defeaters
FROM items LEFT JOIN tied USING (item) LEFT JOIN alike USING (item)
WHERE NOT (kind = 'release_note' AND own_tests IS NOT NULL AND tied.code IS NULL)  -- It added tests, and no feature
