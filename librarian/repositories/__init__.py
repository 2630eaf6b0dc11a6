"""Registering repositories, keeping their identity through moves, and opening their snapshots for queries."""
