"""`feedback`: ratings, corrections and outcomes."""
