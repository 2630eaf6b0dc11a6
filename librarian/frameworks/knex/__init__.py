"""Knex's migrations and queries."""
