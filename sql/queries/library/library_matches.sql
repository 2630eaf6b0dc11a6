-- For each passage of these entries that has a term, how often it has each one.
WITH held AS (
    SELECT * FROM library_passages WHERE number > 0 AND entry IN (SELECT unnest($entries::VARCHAR[]))
)
SELECT
    entry, number, text_hash, len(terms) AS length,
    [len(list_filter(terms, lambda term: term = wanted)) FOR wanted IN $terms::VARCHAR[]] AS counts,
    (SELECT count(*) FROM held) AS passages, (SELECT avg(len(terms)) FROM held) AS usual_length
FROM held
WHERE list_has_any(terms, $terms::VARCHAR[]) OR text_hash IN (SELECT unnest($near::VARCHAR[]))
ORDER BY entry, number
