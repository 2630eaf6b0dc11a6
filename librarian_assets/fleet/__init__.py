"""Runs on many machines. These modules need the `fleet` extra, and only deploy/dagster.yaml leads to them."""
