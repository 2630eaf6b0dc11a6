"""Reads `library.yaml`, the list of approved sources, and finds their documents."""
