SELECT concat_ws('; ', format('{} {}', kind, name), labelled('can reach', effects), counted(nullif(errors, 0), 'traced error')) AS text, evidence[:1] AS evidence
FROM runtime_behavior, asked
WHERE if(is_whole, NOT is_example(subject), subject IN (FROM scope_entities))
ORDER BY errors DESC, len(effects) DESC, subject, name
