"""Steps written in Python. Every step declared in a module here is found by itself."""
