SELECT step, name AS check, (failed_checks -> name ->> 'count')::BIGINT AS bad_rows
FROM (SELECT step, failed_checks, unnest(json_keys(failed_checks)) AS name FROM build_log)
ORDER BY ALL
