-- stage: synthesize
-- domain: tribal
-- description: Claims made in notes and documents, checked against the code. A claim is `supported` while its evidence
--   resolves, and otherwise `unverified`, or `corrected` by a user. Conflicting claims are all kept, each as a
--   `hypothesis` with the other as its defeater.
-- reads: notes, ownership, configuration, page_problems, project_planning
WITH contested_owners AS (
    SELECT subject, declared, experts, evidence, confidence, [d FOR d IN defeaters IF d.kind = 'contradiction'] AS against
    FROM ownership
    WHERE kind = 'file' AND len(against) > 0
),
unread_settings AS (
    SELECT subject, evidence, confidence, [d FOR d IN defeaters IF d.kind = 'contradiction'] AS against
    FROM configuration
    WHERE len(documented) > 0 AND len(against) > 0
),
finished_tasks AS (
    SELECT subject, title, number, evidence, confidence, defeaters FROM project_planning WHERE state = 'open' AND len(defeaters) > 0
),
competing (subject, statement, origin, evidence, confidence, defeaters) AS (
    SELECT
        subject, format('It is owned by {}.', array_to_string(declared, ', ')), 'quoted',
        [e FOR e IN evidence IF e.kind = 'span'], absent('It is declared, but history does not confirm it.'), against
    FROM contested_owners
    UNION ALL
    SELECT
        subject, format('It is known best by {}.', array_to_string([e.name FOR e IN experts], ', ')), 'structural',
        [e FOR e IN evidence IF e.kind = 'commit'], confidence,
        defeater_if(true, 'contradiction', 'low', subject, format('CODEOWNERS names {}.', array_to_string(declared, ', ')))
    FROM contested_owners
    UNION ALL
    SELECT subject, 'It is a setting that has an effect.', 'quoted', evidence, absent('It is documented, but the code does not confirm it.'), against
    FROM unread_settings
    UNION ALL
    SELECT
        subject, 'Nothing reads it.', 'structural', evidence, confidence,
        defeater_if(true, 'contradiction', 'low', subject, 'It is documented as a setting.')
    FROM unread_settings
    UNION ALL
    SELECT DISTINCT subject, format('This is still to do: {}', title), 'quoted', evidence, confidence, defeaters FROM finished_tasks
    UNION ALL
    SELECT DISTINCT
        subject, format('The work on #{} is done.', number), 'structural', evidence, confidence,
        defeater_if(true, 'contradiction', 'low', subject, 'It is still listed as open work.')
    FROM finished_tasks
),
unresolved AS (
    SELECT
        path AS subject, format('There is {}.', target) AS statement, 'quoted' AS origin,
        list(span(path, line, line) ORDER BY line) AS evidence, absent('The page mentions it, but it was not found.') AS confidence,
        defeater_if(true, 'contradiction', 'medium', path, min(detail)) AS defeaters
    FROM page_problems
    GROUP BY path, target
)
FROM notes
UNION ALL BY NAME
SELECT md5(subject || chr(10) || statement) AS id, 'unverified' AS status, * FROM unresolved
UNION ALL BY NAME
SELECT md5(subject || chr(10) || statement) AS id, 'hypothesis' AS status, * FROM competing
