-- Reasons that are about these subjects or have one of these stems. The caller judges how well each fits.
SELECT subject, kind, title, status, made_on, quote, evidence, defeaters,
    list_bool_or([starts_with(subject || '.', own || '.') OR starts_with(subject, own || '::') OR starts_with(subject, own || '/')
        FOR own IN $subjects::VARCHAR[]]) IS TRUE AS is_about_subject,
    len([stem FOR stem IN $stems::VARCHAR[] IF contains(lower(concat_ws(' ', title, quote)), stem)]) AS stems
FROM rationale
WHERE is_about_subject OR stems > 0
ORDER BY is_about_subject DESC, stems DESC, made_on DESC NULLS FIRST, subject, evidence
LIMIT 500
