-- SQLite. Keeps only a slot's newest values.
DELETE FROM cache
WHERE rowid IN (SELECT rowid FROM cache WHERE namespace = ? AND slot = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)
