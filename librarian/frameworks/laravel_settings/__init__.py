"""Laravel's configuration files."""
