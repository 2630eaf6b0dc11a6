-- The files that refer to anything in these.
SELECT DISTINCT path
FROM resolutions
WHERE split_part(target, '::', 1) IN (SELECT unnest($paths::VARCHAR[]))
ORDER BY path
