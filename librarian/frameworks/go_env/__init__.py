"""Go's libraries that fill a struct or a flag from the environment."""
