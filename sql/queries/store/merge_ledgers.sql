-- For SQLite, with another ledger attached as `other`.
BEGIN IMMEDIATE;
INSERT OR IGNORE INTO main.entries (id, kind, subject, body, recorded_at)
SELECT id, kind, subject, body, recorded_at FROM other.entries ORDER BY number;
CREATE TEMP TABLE renumbered (old INTEGER PRIMARY KEY, new INTEGER);
INSERT INTO renumbered
SELECT number, max(number) OVER () + row_number() OVER (ORDER BY recorded_at, number) FROM main.entries;
UPDATE main.entries SET number = (SELECT new FROM renumbered WHERE old = number);
COMMIT;
