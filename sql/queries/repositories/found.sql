SELECT
    count(*) FILTER (skipped IS NULL) AS files,
    coalesce(sum(lines) FILTER (skipped IS NULL), 0)::BIGINT AS lines,
    count(skipped) AS skipped,
    (SELECT count(*) FROM entities WHERE kind <> 'file') AS entities,
    (SELECT count(*) FROM commits) AS commits,
    (SELECT count(*) FROM embedding_texts WHERE text_hash IN (SELECT unnest(text_hashes) FROM vectors)) AS vectors,
    (
        SELECT coalesce(list(language ORDER BY total DESC, language), [])
        FROM (SELECT language, sum(lines) AS total FROM files WHERE is_code AND skipped IS NULL GROUP BY language)
    ) AS languages
FROM files
