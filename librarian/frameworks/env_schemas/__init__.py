"""JavaScript's libraries that check the environment against a schema, or hand it out."""
