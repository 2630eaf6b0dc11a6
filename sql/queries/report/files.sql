SELECT
    path, files.role, files.language, is_code, depth, skipped, files.lines, component, clipped(own.doc, $doc_characters) AS doc,
    fan_in, coalesce(definitions, 0) AS definitions, path IN (SELECT path FROM parse_problems) AS is_partly_parsed,
    is_beside_product(path) AS is_beside_product, count(*) OVER () AS total
FROM files
LEFT JOIN component_files USING (path)
LEFT JOIN (SELECT path, fan_in FROM file_ranks) USING (path)
LEFT JOIN (SELECT path, doc FROM entities WHERE kind = 'file') AS own USING (path)
LEFT JOIN (SELECT path, count(*) AS definitions FROM entities WHERE kind <> 'file' GROUP BY path) USING (path)
ORDER BY skipped IS NOT NULL, NOT is_code, files.role <> 'source', files.lines DESC, path
LIMIT $most
