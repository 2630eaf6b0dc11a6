"""Django's models and migrations."""
