-- SQLite or Postgres, in Dagster's event log. The runs that hold some partition's last materialization.
SELECT DISTINCT run_id
FROM event_logs
WHERE id IN (
    SELECT max(id)
    FROM event_logs
    WHERE dagster_event_type = 'ASSET_MATERIALIZATION' AND "partition" IN :repositories
    GROUP BY asset_key, "partition"
)
