"""`check` and `--diff`: what a change broke or forgot, who should look at it, and whether to proceed."""
