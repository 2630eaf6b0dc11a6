"""Librarian indexes git repositories and answers questions about them. Only `librarian.api` is a public module."""
