-- A passage stands for the section that it lies in.
WITH near AS (
    SELECT * FROM embedding_texts WHERE text_hash IN (SELECT unnest(string_split($hashes, ' ')))
),
sections AS (
    SELECT path, entity, start_line, end_line FROM chunks WHERE path IN (SELECT path FROM near WHERE line IS NOT NULL)
)
SELECT coalesce(entity, id), near.path, facet, text_hash
FROM near LEFT JOIN sections ON sections.path = near.path AND line BETWEEN start_line AND end_line
