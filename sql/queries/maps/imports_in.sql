SELECT path, module, name, alias
FROM imports
WHERE path IN (SELECT unnest($paths::VARCHAR[])) AND alias IS NOT NULL
ORDER BY path, line, alias, module, name
