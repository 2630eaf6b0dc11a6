"""The build engine: orders steps, runs them and publishes the snapshot. It finds features' steps by file name."""
