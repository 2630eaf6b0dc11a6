"""`impact --tests`: which tests to run for a change."""
