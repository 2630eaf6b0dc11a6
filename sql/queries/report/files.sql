SELECT
    path, files.role, files.lines, component, left(own.doc, 400) AS doc, fan_in.fan_in,
    (SELECT count(*) FROM entities WHERE entities.path = files.path AND kind <> 'file') AS definitions,
    risk.level AS risk, risk.score AS risk_score, [cause.name FOR cause IN risk.causes] AS causes,
    evolution.last_year, tests.share_tested, ownership.bus_factor, ownership.experts[1].name AS expert,
    count(*) OVER () AS total
FROM files
LEFT JOIN component_files USING (path)
LEFT JOIN (SELECT path, fan_in FROM file_ranks) AS fan_in USING (path)
LEFT JOIN (SELECT path, doc FROM entities WHERE kind = 'file') AS own USING (path)
LEFT JOIN risk ON risk.subject = path AND risk.kind = 'file'
LEFT JOIN evolution ON evolution.subject = path AND evolution.kind = 'file'
LEFT JOIN test_coverage AS tests ON tests.subject = path AND tests.kind = 'file'
LEFT JOIN ownership ON ownership.subject = path AND ownership.kind = 'file'
WHERE is_code AND skipped IS NULL
ORDER BY files.role <> 'source', files.lines DESC, path
LIMIT $most
