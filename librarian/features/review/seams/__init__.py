"""Finds what still uses a name that the change took away, where only a string or a convention joins the two."""
