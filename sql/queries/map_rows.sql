-- With $subjects, only the rows about them or about what they contain.
SELECT *, count(*) OVER () AS total_rows
FROM {map} AS whole_row
WHERE $subjects::VARCHAR[] IS NULL OR list_bool_or([
    wanted IN ('.', subject) OR starts_with(subject, wanted || '/') OR starts_with(subject, wanted || '::')
        OR (contains(wanted, '::') AND starts_with(subject, wanted || '.'))
    FOR wanted IN $subjects::VARCHAR[]
])
ORDER BY {order}, subject, whole_row
LIMIT $most
