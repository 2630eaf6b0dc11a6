"""The Dagster instance. Only this package uses Dagster's private modules and attributes: check it on each upgrade."""
