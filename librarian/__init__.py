"""Librarian turns git repositories into knowledge. Its modules are private: see docs/reference/commands.md for what is stable."""
