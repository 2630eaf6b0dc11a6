SELECT path, module, name, alias
FROM imports
WHERE path BETWEEN $first AND $last AND path IN (SELECT unnest($paths::JSON::VARCHAR[])) AND alias IS NOT NULL
ORDER BY path, line, alias, module, name
