-- SQLite or Postgres, in Dagster's event log. The events of no run, but for each partition's last materialization and
-- last observation.
SELECT id
FROM event_logs
WHERE run_id = ''
EXCEPT
SELECT max(id)
FROM event_logs
WHERE dagster_event_type IN ('ASSET_MATERIALIZATION', 'ASSET_OBSERVATION') AND "partition" IN :repositories
GROUP BY dagster_event_type, asset_key, "partition"
