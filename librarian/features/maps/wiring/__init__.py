"""Puts sites together across files: routes with their prefixes, their clients, entry points and tables."""
