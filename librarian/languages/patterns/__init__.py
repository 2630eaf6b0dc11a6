"""Finds routes, settings, IO, logs and the like in a parsed file, by the patterns in its language's folder."""
