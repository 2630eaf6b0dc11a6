"""`search --all` and `sql --all`: one answer from every registered repository. Nothing here starts a build."""
