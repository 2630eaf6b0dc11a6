"""Measures answers against a repository's own history. It builds indexes and queries them, so it sits above both."""
