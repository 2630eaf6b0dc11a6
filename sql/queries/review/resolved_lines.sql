-- What each line of some files is known to lead to. A guess does not count, nor a prototype, which has no body.
SELECT path, unnest(resolutions.lines), target, name
FROM resolutions
JOIN files USING (path)
LEFT JOIN call_rules USING (language, rule)
WHERE path IN (SELECT unnest($paths::VARCHAR[])) AND target IS NOT NULL
    AND (confident IS NOT false OR rule IN ('ambiguous', 'function_value', 'variant'))
    AND target NOT IN (SELECT id FROM entities WHERE kind = 'prototype')
