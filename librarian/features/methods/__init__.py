"""`method`: general advice for a kind of task, filled in with the commands, tests and owners of this repository."""
