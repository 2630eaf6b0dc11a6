"""Drizzle's tables and queries."""
