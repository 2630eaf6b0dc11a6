"""The Dagster resources that the assets use."""
