# Settings of a fleet's Dagster instance. Copy this file into $LIBRARIAN_HOME/dagster/. See docs/guides/run-for-a-team.md.

# dagster-postgres, with pooled connections. Give Librarian a database of its own.
storage:
  custom:
    module: librarian_assets.fleet.storage
    class: Storage
    config:
      postgres_url: { env: LIBRARIAN_POSTGRES_URL }

# dagster-celery's run launcher, with leases.
run_launcher:
  module: librarian_assets.fleet.launcher
  class: Launcher
  config:
    broker: { env: LIBRARIAN_REDIS_URL }
    lease_seconds: 60

concurrency:
  runs:
    # Set this to about twice the number of workers, so that each finds its next run waiting in Redis.
    max_concurrent_runs: 8
    tag_concurrency_limits:
      - key: dagster/partition
        value: { applyLimitPerUniqueValue: true }
        limit: 1

run_monitoring:
  enabled: true
  poll_interval_seconds: 10
  # Fails a run whose message Redis has lost. Time in Celery's queue counts, so this must exceed the longest build.
  start_timeout_seconds: 3600
  max_runtime_seconds: 21600

run_retries:
  enabled: true
  max_retries: 2
  # A step that fails would fail again at once. The sensors retry those, with their back-off.
  retry_on_asset_or_op_failure: false

# With threads, a sensor that is submitting runs does not block the others.
sensors:
  use_threads: true
  num_workers: 8

retention:
  sensor:
    purge_after_days: { skipped: 1, success: 1, failure: 7 }
  schedule:
    purge_after_days: 30

compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

python_logs:
  python_log_level: WARNING

telemetry:
  enabled: false
