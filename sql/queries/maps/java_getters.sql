SELECT name, path, id FROM entities JOIN files USING (path, language)
WHERE kind = 'method' AND language = 'java' AND role = 'source' AND regexp_matches(name, '^(get|is)[A-Z]')
