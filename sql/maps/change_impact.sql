-- question: What changes with this file? The probability that each other file changes too, given that the change
--   touches more than one file, with the reasons.
-- column subject: The file that changes
-- column other_path: A file that may change with it
-- column chance: The probability of that, from 0 to 1
-- column reasons: What links the two files
-- main: other_path, chance, reasons
-- domain: relationships
-- evidence: Calls, imports, tests, co-change, shared rare names
-- reads: impact_pairs, impact_model, file_links, cochange, file_roles
-- gaps: history, impact
-- order: subject NOT IN (SELECT path FROM file_roles WHERE is_source), chance DESC, subject, other_path
-- view: yes
WITH shown AS (
    SELECT path, role FROM file_roles WHERE is_indexed
)
SELECT
    pair.path AS subject,
    pair.other_path,
    chance,
    coalesce(nullif([
        reason FOR reason IN [
            -- A name alone may be another package's, and a link alone may be a fixture's.
            CASE
                WHEN other.role = 'test' AND own.role <> 'test' AND inward.line IS NOT NULL AND (
                    is_namesake OR regexp_matches(pair.other_path, '(/|^)test_[^/]*$|([._-](test|spec)|Tests?|Spec)\.\w+$')
                ) THEN 'tests it'
            END,
            CASE WHEN inward.rule IS NOT NULL THEN 'calls it' WHEN inward.is_import THEN 'imports it' WHEN inward.names > 0 THEN 'uses it' END,
            CASE WHEN outward.line IS NOT NULL THEN 'is used by it' END,
            format('changed with it in {} of {} commits', together, changes),
            CASE WHEN len(shared_names) > 0 THEN 'shares ' || array_to_string(shared_names, ', ') END,
            CASE WHEN is_namesake THEN 'is named alike' END
        ] IF reason IS NOT NULL
    ], []), ['only weak signs: its path, its words or how often it changes']) AS reasons,
    [if(inward.line IS NULL, whole_file(pair.other_path), span(pair.other_path, inward.line, inward.line))]
        || if(last_commit IS NULL, [], [commit_pointer(last_commit)]) AS evidence,
    measured(chance, model.commits, model.dataset) AS confidence,
    no_defeaters() AS defeaters
FROM impact_pairs AS pair
JOIN shown AS own ON own.path = pair.path
JOIN shown AS other ON other.path = pair.other_path
LEFT JOIN file_links AS inward ON inward.source = pair.other_path AND inward.target = pair.path
LEFT JOIN file_links AS outward ON outward.source = pair.path AND outward.target = pair.other_path
LEFT JOIN cochange ON cochange.path = pair.path AND cochange.other_path = pair.other_path
CROSS JOIN impact_model AS model
