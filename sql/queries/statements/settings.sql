SELECT concat_ws('; ', subject, labelled('read at', read), labelled('overridden at', overridden)) AS text, evidence[:1] AS evidence
FROM configuration
WHERE subject IN (
    SELECT subject FROM (SELECT subject, unnest(read) AS place FROM configuration)
    JOIN entities ON path = regexp_replace(place, ':\d+$', '') AND try_cast(regexp_extract(place, '\d+$') AS INTEGER) BETWEEN start_line AND end_line
    WHERE id IN (FROM scope_entities)
)
ORDER BY len(overridden) DESC, len(read) DESC, subject
