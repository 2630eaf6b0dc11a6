-- stage: infer
-- domain: relationships
-- description: For a method that is called on a type, the overrides in its subtypes that may run instead.
-- reads: resolutions, inheritance
WITH RECURSIVE overridden AS (
    SELECT DISTINCT call.type, call.target AS method
    FROM resolutions AS call
    WHERE call.kind = 'call' AND call.type IS NOT NULL
        AND call.target IN (SELECT target FROM inheritance WHERE kind = 'overrides')
),
subtypes (type, subtype) AS (
    SELECT DISTINCT type, type FROM overridden
    UNION
    SELECT type, source FROM subtypes JOIN inheritance ON target = subtype AND kind <> 'overrides'
),
possible AS (
    SELECT DISTINCT overridden.type, method, source AS override
    FROM overridden
    JOIN inheritance ON target = method AND kind = 'overrides'
    JOIN subtypes ON subtypes.type = overridden.type AND subtype = owner AND subtype <> overridden.type
)
-- One of a few overrides is likely to be the one that runs, and one of many is not: the two are measured apart.
SELECT *, CASE WHEN count(*) OVER (PARTITION BY type, method) <= 8 THEN 'dispatch' ELSE 'wide_dispatch' END AS rule
FROM possible
