WITH relevant AS (
    SELECT
        category, severity, missing, action,
        CASE WHEN $about::VARCHAR[] IS NULL THEN subjects ELSE list_sort(list_intersect(subjects, $about)) END AS named
    FROM {gaps}
    WHERE list_contains($categories::VARCHAR[], category)
        AND ($about::VARCHAR[] IS NULL OR len(subjects) = 0 OR list_has_any(subjects, $about))
)
SELECT
    category, severity, named[:$most] AS subjects,
    missing || CASE WHEN len(named) > $most THEN format(' ({} of {:,} are named.)', $most, len(named)) ELSE '' END AS missing,
    action
FROM relevant
ORDER BY list_position(['critical', 'high', 'medium', 'low'], severity), category, len(named) DESC, missing
