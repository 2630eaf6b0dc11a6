-- missing: No CI job publishes or deploys.
-- action: Write down how a release is made, in RELEASING.md
SELECT
    format('{} on {}', first_few(list(name ORDER BY evidence[1].line)), first_few([each FOR each IN arg_min(triggers, evidence[1].line) IF each NOT LIKE 'if %']))
        AS text, [min(evidence[1])] AS evidence
FROM build_ci
WHERE tool IN ('github', 'gitlab') AND regexp_matches(subject || ' ' || name, '(?i)releas|publish|deploy')
GROUP BY subject
ORDER BY subject
