"""Resolves the calls, references, imports and inheritance of one file at a time."""
