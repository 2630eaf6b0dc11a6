"""Librarian turns git repositories into knowledge. Its modules are private: see docs/commands.md for what is stable."""
