-- Every address and login of the people who have one of some addresses, in lower case.
WITH known AS (
    SELECT [lower(email)] || [lower(each.email) FOR each IN signatures] || ['@' || lower(each) FOR each IN handles] AS names
    FROM people
)
SELECT DISTINCT unnest(names) FROM known WHERE list_has_any(names, $authors::VARCHAR[])
