-- The share of the repository's frameworks that are understood.
SELECT count(DISTINCT package) FILTER (is_known) / count(DISTINCT package)
FROM frameworks
WHERE list_contains($kinds::VARCHAR[], kind)
