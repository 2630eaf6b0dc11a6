"""The chance that one file changes with another, from what was known before each commit."""
