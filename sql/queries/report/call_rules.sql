SELECT language, rule, confidence, count(*) AS calls
FROM calls JOIN files USING (path)
GROUP BY ALL
ORDER BY calls DESC, language, rule, confidence
