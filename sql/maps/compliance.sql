-- question: Are the project's policies followed? Each policy in librarian.toml with its violations, and two built-in
--   checks: that licences agree, and that logs have no personal data fields.
-- column subject: The file or entity that was judged
-- column policy: The policy's name in librarian.toml, or a built-in one
-- column kind: The kind of policy, such as forbid_dependency or licenses
-- column verdict: pass, fail or unknown
-- column detail: What was found
-- main: policy, verdict, detail
-- domain: quality
-- evidence: `[[policy]]` in librarian.toml, licence files, manifests, lock files, imports, calls, CODEOWNERS, coverage, logs
-- reads: policies, license_files, packages, directories, declared_dependencies, package_uses, file_links, file_roles,
--   call_rules, code_owners, coverage_lines, test_reach, entity_facts, sites
-- gaps: policy, manifest, language, parsing
-- order: list_position(['fail', 'unknown', 'pass'], verdict), policy
WITH rules AS (
    SELECT number, name, kind, paths, targets, words FROM policies
    UNION ALL
    SELECT 0, 'personal_data (built in)', 'personal_data', (SELECT list(path) FROM file_roles), [],
        ['email', 'email_address', 'phone', 'phone_number', 'ssn', 'date_of_birth', 'birth_date', 'passport_number', 'card_number', 'iban']
    WHERE NOT EXISTS (FROM policies WHERE kind = 'personal_data')
),
governed AS (
    SELECT number, kind, path, is_source, has_calls
    FROM (SELECT number, kind, unnest(paths) AS path FROM rules) JOIN file_roles USING (path)
),
listed AS (
    SELECT number, kind, lower(unnest(words)) AS word FROM rules
),
licensed AS (
    SELECT manifest AS path, line, name AS holder, license
    FROM declared_dependencies
    WHERE scope NOT IN ('dev', 'build') AND local_package IS NULL
    UNION ALL
    SELECT path, NULL, directory_of(path), license FROM license_files WHERE is_borrowed
),
judged_licenses AS (
    -- `A OR B` needs either, and `A AND B` both.
    SELECT number, path, line, holder, license, list_bool_or([
        list_has_all([lower(word) FOR word IN words], split(choice, ' and '))
        FOR choice IN split(lower(trim(license, '()')), ' or ')
    ]) AS is_allowed
    FROM licensed JOIN governed USING (path) JOIN (SELECT number, words FROM rules) USING (number)
    WHERE kind = 'licenses'
),
exits AS (
    -- What stands in plain string literals is a message, not a value.
    SELECT path, line, owner, code, kind = 'log' AS is_log, unnest(list_distinct(regexp_extract_all(
        lower(regexp_replace(regexp_replace(code, '\b[fF]["''][^{"'']*|`[^{`]*|\}[^{"''`]*["''`]?|\$"[^{"]*|["''][^"'']*["'']', ' ', 'g'), '([a-z])([A-Z])', '\1_\2', 'g')),
        '[a-z_]+'
    ))) AS identifier
    FROM sites
    WHERE kind = 'log' OR (kind = 'io' AND category IN ('network', 'file', 'process') AND operation = 'write')
),
findings (number, subject, verdict, detail, evidence, confidence) AS (
    SELECT number, source, 'fail', format('It uses {}.', target), [span(source, line, line), whole_file(target)],
        coalesce(CASE WHEN NOT is_import THEN confidence END, absent('Found by name resolution, whose precision is measured only for calls.'))
    FROM file_links
    JOIN governed ON path = source AND is_source
    JOIN (SELECT number, unnest(targets) AS target FROM rules) USING (number, target)
    LEFT JOIN call_rules USING (language, rule)
    UNION
    SELECT number, path, 'fail', format('It imports {}.', key), [span(path, line, line)], absent('Imports are matched to packages by name.')
    FROM package_uses JOIN governed USING (path) JOIN listed USING (number, kind)
    WHERE kind = 'forbid_dependency' AND is_source AND replace(word, '_', '-') = replace(lower(key), '_', '-')
    UNION ALL
    SELECT number, path, 'fail', 'No rule in CODEOWNERS gives it an owner.', [whole_file(path)], deterministic()
    FROM governed ANTI JOIN (FROM code_owners WHERE len(owners) > 0) USING (path)
    WHERE kind = 'require_owner'
    UNION ALL
    SELECT number, path, CASE WHEN has_calls OR is_measured THEN 'fail' ELSE 'unknown' END,
        CASE WHEN is_measured THEN 'A coverage report shows none of it run.' ELSE 'No test is known to use or reach it.' END,
        [whole_file(path)], absent('A test may reach it in a way that the call graph does not show.')
    FROM governed
    LEFT JOIN (SELECT path, true AS is_measured, bool_or(is_covered) AS is_run FROM coverage_lines WHERE NOT is_stale GROUP BY path) USING (path)
    WHERE kind = 'require_tests' AND is_source AND path IN (SELECT path FROM entity_facts WHERE kind IN ('function', 'method')) AND NOT coalesce(
        is_run,
        path IN (SELECT split_part(entity, '::', 1) FROM test_reach)
            OR path IN (SELECT target FROM file_links JOIN file_roles ON path = source WHERE role = 'test')
    )
    UNION ALL
    SELECT number, path, 'fail', format('{} is under {}.', holder, license), [span(path, line, line)],
        absent('The licence is taken from a lock file, or from the wording of a licence file.')
    FROM judged_licenses WHERE NOT is_allowed
    UNION ALL
    SELECT number, path, 'unknown',
        format('The licence of {} is not recorded here ({} in all).', array_to_string(list(holder ORDER BY holder)[:3], ', '), count(*)),
        [whole_file(path)], deterministic()
    FROM judged_licenses WHERE license IS NULL GROUP BY number, path
    UNION
    SELECT number, owner, 'fail', format('{} reaches {}', identifier, code), [span(path, line, line)],
        absent('The field is matched by name, and only where the call itself names it.')
    FROM exits JOIN governed USING (path) JOIN listed USING (number, kind)
    WHERE kind = 'personal_data' AND is_source AND (is_log OR number > 0) AND ends_with('_' || identifier, '_' || word)
),
breaches AS (
    SELECT subject, name AS policy, kind, verdict, detail, evidence || [whole_file('librarian.toml') FOR n IN [number] IF n > 0] AS evidence,
        confidence, no_defeaters() AS defeaters
    FROM findings JOIN rules USING (number)
),
clean AS (
    SELECT
        'librarian.toml' AS subject, name AS policy, kind,
        -- Finding no leak by name shows little, and neither does a pattern that matches nothing.
        CASE WHEN kind = 'personal_data' OR len(unmatched) > 0 THEN 'unknown' ELSE 'pass' END AS verdict,
        CASE
            WHEN len(unmatched) > 0 THEN format('No file matches {}.', array_to_string(unmatched, ', '))
            WHEN kind = 'personal_data' THEN 'No log or write names such a field. Values are not followed.'
            ELSE format('No breach in {:,} files.', len(paths))
        END AS detail,
        [whole_file('librarian.toml')] AS evidence,
        CASE WHEN kind = 'require_owner' THEN deterministic() ELSE absent('Only what the index sees was checked.') END AS confidence,
        defeater_if(
            kind = 'forbid_dependency' AND number IN (SELECT number FROM governed WHERE is_source AND NOT has_calls),
            'coverage_gap', 'medium', 'librarian.toml', 'Some of its files are in a language whose imports are not resolved.'
        ) AS defeaters
    FROM policies
    WHERE number NOT IN (SELECT number FROM findings) OR len(unmatched) > 0
),
stated AS (
    SELECT manifest, packages.license AS declared, list(path ORDER BY path) AS paths, list(license_files.license ORDER BY path) AS worded
    FROM packages
    JOIN (SELECT directory, unnest(lineage) AS above, generate_subscripts(lineage, 1) AS distance FROM directories) USING (directory)
    JOIN license_files ON directory_of(path) = above
    WHERE packages.license IS NOT NULL
    GROUP BY manifest, declared, distance
    QUALIFY distance = min(distance) OVER (PARTITION BY manifest)
),
agreement AS (
    SELECT
        manifest AS subject, 'licence files (built in)' AS policy, 'licenses' AS kind,
        CASE
            WHEN list_bool_or([regexp_matches(lower(declared), '\b' || lower(each) || '\b') FOR each IN worded]) THEN 'pass'
            -- As Maven spells it: `The Apache Software License, Version 2.0`.
            WHEN list_contains(
                [regexp_replace(lower(each), '\W', '', 'g') FOR each IN worded],
                regexp_replace(lower(declared), '\b(the|software|licen[sc]e|version|v)\b|\W', '', 'g')
            ) THEN 'pass'
            -- Only an SPDX id can be told to differ.
            WHEN list_count(worded) = len(worded) AND regexp_full_match(declared, 'MIT|ISC|[\w.]+-\d[\w.-]*') THEN 'fail'
            ELSE 'unknown'
        END AS verdict,
        format('It declares {}, and {} reads as {}.', left(declared, 60), paths[1], coalesce(worded[1], 'no well-known licence')) AS detail,
        [whole_file(path) FOR path IN [manifest] || paths] AS evidence,
        absent('A licence file is recognised by a phrase.') AS confidence, no_defeaters() AS defeaters
    FROM stated
),
unstated AS (
    SELECT
        path AS subject, 'licence files (built in)' AS policy, 'licenses' AS kind,
        CASE WHEN license IS NULL OR is_borrowed THEN 'unknown' ELSE 'pass' END AS verdict,
        format('It reads as {}.', coalesce(license, 'no well-known licence')) AS detail, [whole_file(path)] AS evidence,
        absent('A licence file is recognised by a phrase.') AS confidence, no_defeaters() AS defeaters
    FROM license_files
    WHERE path NOT IN (SELECT unnest(paths) FROM stated) AND path NOT IN (SELECT path FROM judged_licenses)
)
FROM breaches UNION ALL FROM clean UNION ALL FROM agreement UNION ALL FROM unstated
