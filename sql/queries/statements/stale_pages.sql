SELECT concat_ws('. ', CASE status WHEN 'gone' THEN 'Names code that is gone' WHEN 'behind' THEN 'Older than the code that it names' ELSE 'Has a broken link' END, detail)
    AS text, evidence[:1] AS evidence
FROM documentation
WHERE status IN ('gone', 'broken_link', 'behind')
ORDER BY list_position(['gone', 'broken_link', 'behind'], status), commits_since DESC, subject, detail, evidence
