-- A model's rows, in a table that records provenance. Those of one exchange come together.
SELECT *
FROM {table}
WHERE origin IS NULL OR origin NOT IN $others OR provenance IS NOT NULL
ORDER BY provenance
