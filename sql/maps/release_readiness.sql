-- question: Is it ready to release? A checklist for the commits since the last tag. Each item passes, fails or is
--   unknown, and missing evidence is never a pass.
-- column subject: An item of the checklist
-- column verdict: pass, fail or unknown
-- column since: The last release, which changes are counted from
-- column count: How many things stand in the way
-- column reason: Why the verdict is unknown
-- column items: Up to 100 of the things that stand in the way
-- main: verdict, count, reason
-- domain: risk
-- evidence: Tags, the maps of risk, ownership and test coverage, changelogs, the documentation tier; imported test results and scans
-- reads: last_release, release_changes, head, file_roles, entities, imports, inheritance, records, risk, ownership,
--   test_coverage, reports, test_results, advisories, findings, doc_feedback, parse_problems
-- gaps: releases, history, test_results, advisories, findings, reports
-- order: list_position(['fail', 'unknown', 'pass'], verdict)
WITH changed AS (
    SELECT path FROM release_changes JOIN file_roles USING (path) WHERE is_source AND NOT is_migration(path)
),
compared AS (
    SELECT * FROM release_changes
    WHERE len(public_then) = 0
        OR (public_then IS NOT NULL AND path NOT IN (SELECT path FROM parse_problems WHERE description = 'too complex to parse'))
),
promised AS (
    SELECT old_path, path, status, unnest(public_then, recursive := true) FROM compared
),
-- A name is still there if its file defines or imports it, its Go package has it, or its class inherits it.
lost AS (
    SELECT *, old_path || '::' || key AS id
    FROM promised
    WHERE old_path || '::' || key NOT IN (SELECT id FROM entities)
        AND (old_path, split_part(key, '.', 1)) NOT IN (
            SELECT (path, coalesce(alias, name)) FROM imports
            WHERE coalesce(alias, name) IS NOT NULL AND path IN (SELECT old_path FROM promised)
        )
        AND (directory_of(old_path), key) NOT IN (
            SELECT (directory_of(path), split_part(id, '::', 2)) FROM entities WHERE language = 'go'
        )
        AND (old_path || '::' || regexp_replace(key, '\.[^.]*$', ''), name) NOT IN (
            SELECT (source, entities.name) FROM inheritance JOIN entities ON parent = target WHERE inheritance.kind = 'extends'
        )
),
-- What each item found. `item` is its subject, and `what` names one thing that stands in the way.
faults (item, what, pointer) AS (
    SELECT 'tests pass', coalesce(entity, suite || ' ' || name), evidence[1] FROM test_results WHERE outcome IN ('failed', 'error')
    UNION ALL
    SELECT 'changed files have tests', subject, whole_file(subject)
    FROM test_coverage WHERE kind = 'file' AND tested = 0 AND subject IN (FROM changed)
    UNION ALL
    SELECT 'no risky change', subject, whole_file(subject)
    FROM risk WHERE kind = 'file' AND level = 'high' AND subject IN (FROM changed)
    UNION ALL
    SELECT 'changed files have owners', subject, whole_file(subject)
    FROM ownership WHERE kind = 'file' AND len(declared) = 0 AND len(departed) = len(experts) AND subject IN (FROM changed)
    UNION ALL
    SELECT 'changelog is updated', min(path), whole_file(min(path))
    FROM records
    WHERE kind = 'changelog' AND EXISTS (FROM changed) AND NOT EXISTS (
        FROM release_changes
        WHERE path IN (SELECT path FROM records WHERE kind = 'changelog')
            -- Towncrier, Changesets and their kin keep a file for each change.
            OR regexp_matches(path, '(^|/)(\.changeset|changelog\.d|changes|news|newsfragments|release-?notes)/', 'i')
    )
    HAVING count(*) > 0
    UNION ALL
    SELECT 'no public name is removed', id, (SELECT commit_pointer(commit) FROM last_release)
    FROM lost WHERE regexp_replace(id, '\.[^.]*$', '') NOT IN (SELECT id FROM lost)
    UNION ALL
    SELECT 'documents are ready', doc.name || ': ' || doc.fault, if(doc.path IS NULL, NULL, whole_file(doc.path))
    FROM (SELECT unnest(required) AS doc FROM doc_feedback) WHERE doc.fault IS NOT NULL
    UNION ALL
    SELECT 'documents are ready', unnest(risks), report_record('librarian_doc_feedback.json', NULL, NULL) FROM doc_feedback WHERE tier = 'REVIEW'
    UNION ALL
    SELECT 'no known vulnerability', format('{} in {}', id, package), evidence[1] FROM advisories
    UNION ALL
    SELECT 'no security finding', format('{} at {}:{}', rule, coalesce(path, tool), coalesce(line, 1)), evidence[1]
    FROM findings WHERE is_security
),
found AS (
    SELECT item, count(DISTINCT what) AS count, list_sort(list(DISTINCT what)) AS what, min(DISTINCT pointer, 10) AS evidence
    FROM faults
    GROUP BY item
),
imported AS (
    SELECT
        kind, list(report_record(name, NULL, NULL) ORDER BY name) AS evidence,
        -- A scan of dependencies that found nothing names no file, so only its commit dates it.
        min(name) FILTER (len(changed) > 0 OR (kind = 'advisories' AND records = 0 AND commit <> (SELECT commit FROM head))) AS outdated
    FROM reports
    GROUP BY kind
),
-- `lack` says why an item cannot pass. `report` is the kind that it rests on, or 'docs', if it does not rest on the last tag.
items (item, report, lack, estimate) AS (
    VALUES
        ('tests pass', 'test_results', if(EXISTS (FROM test_results WHERE outcome = 'passed'), NULL, 'No test passed.'), NULL),
        (
            'documents are ready', 'docs',
            (SELECT if(has_review, NULL, 'They are present and sound, but unreviewed. Run: librarian docs review') FROM doc_feedback WHERE tier <> 'BLOCKED'),
            (SELECT format('The tier is {}. A review is a model''s opinion, and uncalibrated.', tier) FROM doc_feedback WHERE tier <> 'BLOCKED')
        ),
        ('no known vulnerability', 'advisories', NULL, NULL),
        (
            'no security finding', 'findings', if(EXISTS (FROM findings WHERE rule = 'tool-error'), 'A tool could not check every file.', NULL),
            'It rests on the rules that the imported tools ran, which may have none on security.'
        ),
        ('changed files have tests', NULL, NULL, 'Without a coverage report, tests are linked to code by the call graph.'),
        (
            'no risky change', NULL,
            if(EXISTS (FROM risk WHERE level = 'unknown' AND subject IN (FROM changed)), 'History is missing.', NULL),
            'Risk is an estimate for the whole file, and not for this change.'
        ),
        ('changed files have owners', NULL, NULL, 'An active expert counts as an owner, and expertise is an estimate.'),
        (
            'changelog is updated', NULL, if(EXISTS (FROM records WHERE kind = 'changelog'), NULL, 'No changelog was found.'),
            'Only whether a changelog changed is checked, not what it says.'
        ),
        (
            'no public name is removed', NULL,
            if(EXISTS (FROM release_changes ANTI JOIN compared USING (path)), 'Not all of the released files could be compared.', NULL),
            'What is public goes by each language''s conventions.'
        )
),
judged AS (
    SELECT
        item, count, what, estimate, outdated, last_release.name AS since,
        -- Most functions to which the call graph finds no way from a test do run in one.
        item = 'changed files have tests' AND NOT is_measured AS is_guess,
        CASE
            WHEN is_guess AND count > 0 THEN 'No test is known to reach these, and no coverage report measures them.'
            WHEN report <> 'docs' AND imported.kind IS NULL THEN 'No report is imported.'
            WHEN report IS NULL AND since IS NULL THEN 'There is no tag to compare with.'
            WHEN outdated IS NOT NULL THEN format('The code has changed since {} was written.', outdated)
            WHEN report IS NULL AND EXISTS (FROM release_changes WHERE status = 'X') THEN 'The clone lacks the released tree.'
            ELSE lack
        END AS unknown,
        coalesce(
            nullif(found.evidence, []), imported.evidence,
            [commit_pointer(id) FOR id IN [if(report IS NULL, last_release.commit, NULL), head.commit] IF id IS NOT NULL]
        ) AS evidence
    FROM items
    CROSS JOIN head
    CROSS JOIN (
        SELECT count(*) > 0 AS is_measured FROM test_coverage WHERE kind = 'file' AND status = 'untested' AND subject IN (FROM changed)
    )
    LEFT JOIN last_release ON true
    LEFT JOIN found USING (item)
    LEFT JOIN imported ON imported.kind = report
)
SELECT
    item AS subject,
    CASE WHEN count > 0 AND NOT is_guess THEN 'fail' WHEN unknown IS NOT NULL THEN 'unknown' ELSE 'pass' END AS verdict,
    since, count, if(verdict = 'unknown', unknown, NULL) AS reason, coalesce(what[:100], []) AS items,
    evidence,
    CASE WHEN reason IS NOT NULL THEN absent(reason) WHEN estimate IS NOT NULL THEN absent(estimate) ELSE deterministic() END
        AS confidence,
    defeater_if(verdict = 'fail' AND unknown IS NOT NULL, if(outdated IS NULL, 'coverage_gap', 'file_changed'), 'medium', item, unknown)
        AS defeaters
FROM judged
WHERE len(evidence) > 0  -- With no commit and no report there is nothing to judge, and the gaps say so
