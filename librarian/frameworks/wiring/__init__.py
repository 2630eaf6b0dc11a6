"""Combines pattern matches (sites) across files into routes, their clients, entry points and database tables."""
