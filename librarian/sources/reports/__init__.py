"""Readers of what other tools write. To add a format, write its reader and list it in `formats`."""
