-- missing: No CI job runs on a pull request or a push.
-- action: Add one, or run the tests yourself before merging
-- gaps: build
SELECT format('CI runs {}', first_few(list(name ORDER BY evidence[1].line), most := 5)) AS text, [min(evidence[1])] AS evidence
FROM build_ci
WHERE tool IN ('github', 'gitlab') AND regexp_matches(triggers::VARCHAR, 'pull_request[,(''\]]|merge_request|push([,''\]]|\((?:[^t]|t[^a]))')
GROUP BY subject
ORDER BY NOT regexp_matches(subject || list(commands ORDER BY name)::VARCHAR, '(?i)test'), max(len(commands)) = 0, subject
