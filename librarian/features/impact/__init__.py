"""`impact`: what else will need to change, from the call graph and from which files changed together."""
