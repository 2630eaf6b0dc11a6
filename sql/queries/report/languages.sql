SELECT
    language,
    sum(if(role = 'source' AND is_code, lines, 0))::BIGINT AS code,
    sum(if(role = 'test', lines, 0))::BIGINT AS tests,
    sum(if(role = 'test' OR (role = 'source' AND is_code), 0, lines))::BIGINT AS other
FROM files
WHERE skipped IS NULL AND language IS NOT NULL
GROUP BY language
ORDER BY sum(lines) DESC, language
