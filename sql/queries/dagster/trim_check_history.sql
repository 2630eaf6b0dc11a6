-- SQLite or Postgres, in Dagster's event log. Keeps the last results of each check.
DELETE FROM asset_check_executions
WHERE id IN (
    SELECT id
    FROM (
        SELECT id, row_number() OVER (PARTITION BY asset_key, check_name ORDER BY id DESC) AS age FROM asset_check_executions
    ) AS aged
    WHERE age > :kept
)
