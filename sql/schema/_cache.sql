-- SQLite. A power cut may lose the last writes, which only costs time.
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS cache (
    namespace TEXT NOT NULL,
    slot TEXT NOT NULL,
    key TEXT NOT NULL,
    value BLOB NOT NULL,
    checksum INTEGER NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS cache_by_key ON cache (namespace, key);
CREATE INDEX IF NOT EXISTS cache_by_slot ON cache (namespace, slot);
