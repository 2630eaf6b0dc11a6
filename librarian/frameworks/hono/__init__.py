"""Hono."""
