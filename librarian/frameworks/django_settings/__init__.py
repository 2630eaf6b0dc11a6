"""Settings that are the constants of a module or class, as in Django and Flask."""
