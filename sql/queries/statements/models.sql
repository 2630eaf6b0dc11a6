-- missing: No table or model was found here.
-- action: Commit the schema or its migrations, then: librarian refresh
SELECT
    concat_ws('; ', format('{} ({})', name, first_few(columns, most := 6)), labelled('keys', foreign_keys),
        labelled('written by', names_of(writers)), labelled('read by', names_of(readers))) AS text,
    evidence[:1] AS evidence
FROM data_model, asked
WHERE is_whole OR list_has_any([subject] || readers || writers, (SELECT list(id) FROM scope_entities))
ORDER BY NOT list_contains(ids, subject), len(readers) + len(writers) DESC, name, subject
