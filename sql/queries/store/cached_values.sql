-- SQLite. The keys come as a JSON list.
SELECT key, CAST(value AS BLOB), checksum
FROM cache
WHERE namespace = ? AND key IN (SELECT value FROM json_each(?))
