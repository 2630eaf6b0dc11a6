-- Each `new` of a class that has one of the names. Its target is the class, or a constructor that may be inherited.
SELECT path, source, name, target, unnest(lines)
FROM resolutions
WHERE kind = 'call' AND rule = 'constructor' AND target IS NOT NULL AND name IN (SELECT unnest($names::VARCHAR[]))
ORDER BY ALL
