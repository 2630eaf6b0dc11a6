-- The uses of a definition, and the calls of its name whose target is a guess or is not known.
WITH uses AS (
    SELECT
        coalesce(list_contains($ids::VARCHAR[], target), false) AS is_found,
        coalesce(rule IN ('unresolved', 'receiver_name', 'name_on_result', 'unique_name', 'shared_name'), false) AS is_guess
    FROM resolutions
    WHERE list_contains($ids::VARCHAR[], target) OR (kind = 'call' AND name = $name AND rule = 'unresolved')
)
SELECT {'resolved': count(*) FILTER (is_found AND NOT is_guess), 'guessed': count(*) FILTER (is_guess)}
FROM uses
