-- stage: validate
-- domain: tribal
-- description: What people have said of the code, checked against it. A claim is `supported` while its evidence resolves,
--   and otherwise `unverified`. Claims that compete are all kept, each a `hypothesis` whose defeater is the other.
-- reads: notes, ownership, configuration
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
competing (subject, statement, origin, evidence, confidence, defeaters) AS (
    SELECT
        subject, format('It is owned by {}.', array_to_string(declared, ', ')), 'quoted',
        [e FOR e IN evidence IF e.kind = 'span'], absent('It is declared, and history does not bear it out.'), against
    FROM contested_owners
    UNION ALL
    SELECT
        subject, format('It is known best by {}.', array_to_string([e.name FOR e IN experts], ', ')), 'structural',
        [e FOR e IN evidence IF e.kind = 'commit'], confidence,
        defeater_if(true, 'contradiction', 'low', subject, format('CODEOWNERS names {}.', array_to_string(declared, ', ')))
    FROM contested_owners
    UNION ALL
    SELECT subject, 'It is a setting that has an effect.', 'quoted', evidence, absent('It is documented, and the code does not bear it out.'), against
    FROM unread_settings
    UNION ALL
    SELECT
        subject, 'Nothing reads it.', 'structural', evidence, confidence,
        defeater_if(true, 'contradiction', 'low', subject, 'It is documented as a setting.')
    FROM unread_settings
)
FROM notes
UNION ALL BY NAME
SELECT md5(subject || chr(10) || statement) AS id, 'hypothesis' AS status, * FROM competing
