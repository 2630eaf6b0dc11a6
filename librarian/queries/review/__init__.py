"""Reviewing a change: what it broke, what it forgot, who should look, and whether to proceed."""
