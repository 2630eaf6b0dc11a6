"""`show`: the source of a definition or file, and what is known about it."""
