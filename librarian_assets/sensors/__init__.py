"""The sensors: they start runs, report freshness to Dagster, and delete old history."""
