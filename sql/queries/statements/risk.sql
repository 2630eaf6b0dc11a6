SELECT
    concat_ws(', ', format('{}: {} risk', subject, level), labelled('mostly from', [replace(cause.name, '_', ' ') FOR cause IN causes[:3]])) AS text,
    evidence[:1] AS evidence, defeaters
FROM risk
WHERE kind = 'file' AND subject IN (FROM scope_files)
ORDER BY score DESC, subject
