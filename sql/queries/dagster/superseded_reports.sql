-- SQLite or Postgres, in Dagster's event log. The events of no run, but for each partition's last materialization.
SELECT id
FROM event_logs
WHERE run_id = ''
EXCEPT
SELECT max(id)
FROM event_logs
WHERE dagster_event_type = 'ASSET_MATERIALIZATION' AND "partition" IN :repositories
GROUP BY asset_key, "partition"
