-- step: entities
-- blocking: yes
-- description: A file is either indexed, or skipped with a reason.
SELECT path, files.skipped
FROM contents LEFT JOIN files USING (path)
WHERE (files.skipped IS NULL) <> (path IN (SELECT path FROM entities WHERE kind = 'file'))
