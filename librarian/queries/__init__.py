"""Each query is a function from a snapshot to a reply."""
