-- missing: No benchmark was found.
-- action: Write one that runs the slow case
SELECT first_few(list(name_of(subject) ORDER BY evidence[1].line)) AS text, [min(evidence[1])] AS evidence
FROM performance
WHERE kind = 'benchmark'
GROUP BY file_of(subject)
ORDER BY
    bool_or(subject IN (SELECT source FROM resolutions, asked WHERE NOT is_whole AND target IN (FROM scope_entities))) DESC,
    count(*) DESC, file_of(subject)
