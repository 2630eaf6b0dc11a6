# Settings of the Dagster instance. `dagster dev` reads them here; `librarian` copies them into its home.
telemetry:
  enabled: false
