-- Breaches of the policies that the project has declared. `other` is the file that may not be used.
SELECT
    policy, kind, subject, detail, evidence[1].path AS path, evidence[1].line AS line,
    CASE WHEN len(evidence) > 2 THEN evidence[2].path END AS other
FROM compliance
WHERE verdict = 'fail' AND policy IN (SELECT name FROM policies)
ORDER BY policy, path, line, detail
