"""Orders steps, runs them and publishes the snapshot. It imports no feature: their steps are found by name."""
