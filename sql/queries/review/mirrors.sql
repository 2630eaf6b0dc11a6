-- Files with types that mirror some classes, or classes that extend those.
WITH RECURSIVE heirs (id) AS (
    SELECT unnest($classes::VARCHAR[])
    UNION
    SELECT source FROM heirs JOIN inheritance ON target = id WHERE kind = 'extends'
)
SELECT path, list(DISTINCT split_part(model, '::', 2) ORDER BY split_part(model, '::', 2))
FROM shared_types
WHERE model IN (FROM heirs)
GROUP BY path
ORDER BY path
