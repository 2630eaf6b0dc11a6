# Settings of the Dagster instance. `dagster dev` reads them here; `librarian` copies them into its home.
telemetry:
  enabled: false

# Steps log through Dagster's event log. Capturing their output too would start two more processes for each run.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# The UI shows every event of a run, so the terminal gets only warnings and errors.
python_logs:
  python_log_level: WARNING

concurrency:
  runs:
    # A build already uses every core. The second slot keeps a small repository from waiting on a large one.
    max_concurrent_runs: 2
    tag_concurrency_limits:
      - key: dagster/partition
        value: { applyLimitPerUniqueValue: true }
        limit: 1

# With threads, a sensor that is submitting runs does not block the others.
sensors:
  use_threads: true
  num_workers: 8

retention:
  sensor:
    purge_after_days: { skipped: 1, success: 1, failure: 7 }
  schedule:
    purge_after_days: 30
