"""What each framework's conventions mean: a folder for each, and in `wiring/` what they share."""
