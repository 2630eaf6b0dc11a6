"""Parsers for other tools' reports. To add a format, write its reader and list it in `formats`."""
