-- A component that is ranked twice as high gets twice as many of the first places. Files stand in where no code is.
WITH asked AS (
    SELECT
        path, is_product, rank AS component_rank,
        row_number() OVER (
            PARTITION BY component
            ORDER BY regexp_matches(path, '(^|/)\.'), len(split(path, '/')), NOT regexp_matches(path, '(?i)(^|/)(readme|index)\.'), path
        ) AS place
    FROM component_files JOIN component_summaries ON id = component
    WHERE list_contains($components::VARCHAR[], component) AND ($folder = '.' OR starts_with(path, $folder || '/'))
),
code AS (
    SELECT id, is_product, rank, component_rank FROM core_entities JOIN asked USING (path) WHERE rank IS NOT NULL
)
SELECT id
FROM (
    FROM code
    UNION ALL
    SELECT path, is_product, place, component_rank FROM asked WHERE NOT EXISTS (FROM code) AND path IN (SELECT id FROM entities)
)
ORDER BY is_product DESC, rank * component_rank, component_rank
