"""`library`: the sources that a team has approved, listed in `library.yaml`."""
