SELECT name, category, operation, path, line, value, role
FROM setting_places JOIN files USING (path)
WHERE operation <> 'mention'
ORDER BY ALL
