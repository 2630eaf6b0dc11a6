-- stage: infer
-- domain: tribal
-- description: The code that each decision, changelog entry and task mentions.
-- reads: records, mention_targets
SELECT DISTINCT path, line, subject
FROM (SELECT path, line, unnest(mentions) AS mention FROM records WHERE kind != 'instructions')
JOIN mention_targets USING (mention)
