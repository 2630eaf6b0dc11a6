SELECT id FROM entities JOIN files USING (path, language)
WHERE language = 'csharp' AND kind = 'class' AND role NOT IN ('test', 'vendored')
    AND regexp_matches(signature, 'Controller|Endpoint') ORDER BY id
