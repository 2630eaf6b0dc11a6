-- What outcomes say of an answer about $paths. An answer that names no file has them all.
WITH borne AS (
    FROM outcomes WHERE len($paths::VARCHAR[]) = 0 OR path IN (SELECT unnest($paths::VARCHAR[]))
)
SELECT
    (SELECT reliability(number, failed) FROM borne),
    (
        SELECT coalesce(flatten(list(repeated_failures(path, streak) ORDER BY streak DESC, path)), [])[:$most]
        FROM (SELECT DISTINCT path, streak FROM borne WHERE len($paths::VARCHAR[]) > 0)
    )
