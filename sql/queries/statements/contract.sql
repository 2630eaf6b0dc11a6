SELECT
    name_of(subject) || ' ' || concat_ws(
        '; ', labelled('refuses when', refuses), labelled('asserts', asserts), labelled('raises', list_sort(list_distinct([split_part(each, '(', 1) FOR each IN raises])))
    ) AS text,
    evidence[:1] AS evidence
FROM contract
WHERE subject IN (FROM scope_entities) AND len(refuses) + len(asserts) + len(raises) > 0
ORDER BY callers DESC, subject
