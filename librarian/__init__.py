"""Librarian turns git repositories into knowledge. docs/reference/commands.md says which parts are stable."""
