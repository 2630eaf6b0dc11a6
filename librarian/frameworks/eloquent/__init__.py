"""Laravel's models and migrations."""
