"""Runs builds on many machines. Needs the `fleet` extra. deploy/ names the storage, launcher and worker by path."""
