SELECT format('{} masked as secret', counted(count(*), 'value')) AS text, [min(evidence[1])] AS evidence
FROM security, asked
WHERE kind = 'secret' AND if(is_whole, role IN ('source', 'config'), subject IN (FROM scope_files))
GROUP BY subject
ORDER BY count(*) DESC, subject
