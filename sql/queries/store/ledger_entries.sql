-- SQLite. A null kind or subject matches any.
SELECT *
FROM entries
WHERE kind = coalesce(?, kind) AND subject = coalesce(?, subject) AND kind <> ?
ORDER BY number
