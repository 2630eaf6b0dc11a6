"""Analyses a diff: its changed files and entities, and the references that it broke. Builds do not use this."""
