"""`note` and `notes`: facts that people and agents attach to code."""
