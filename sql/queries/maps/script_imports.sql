-- The file that each import in JavaScript or TypeScript names.
SELECT DISTINCT path, name, target
FROM resolutions
WHERE kind = 'module' AND regexp_matches(target, $script) AND regexp_matches(path, $script)
ORDER BY ALL
