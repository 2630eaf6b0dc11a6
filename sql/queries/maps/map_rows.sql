-- With a target, first the rows about $subjects or what is inside $within, then those with evidence in $files.
WITH judged AS (
    SELECT
        whole_row,
        whole_row.*,
        list_contains($subjects::VARCHAR[], subject) OR coalesce(list_bool_or([
            wanted IN ('.', subject) OR starts_with(subject, wanted || '/') OR starts_with(subject, wanted || '::')
                OR (contains(wanted, '::') AND starts_with(subject, wanted || '.'))
            FOR wanted IN $within::VARCHAR[]
        ]), false) OR list_contains($files::VARCHAR[], split_part(subject, '::', 1)) AS is_about_target
    FROM {map} AS whole_row
)
SELECT * EXCLUDE (whole_row, is_about_target), count(*) OVER () AS total_rows
FROM judged
WHERE is_about_target OR (
    list_has_any([pointer.path FOR pointer IN evidence], $files::VARCHAR[])
    -- A directory above the target only borrows one of its files as evidence.
    AND NOT coalesce(list_bool_or([subject = '.' OR starts_with(wanted, subject || '/') FOR wanted IN $within::VARCHAR[]]), false)
)
ORDER BY NOT is_about_target, {order}, subject, whole_row
LIMIT $most
