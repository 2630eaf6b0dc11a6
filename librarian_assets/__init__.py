"""Librarian's steps as Dagster assets, with their jobs, checks, sensors and schedule."""
