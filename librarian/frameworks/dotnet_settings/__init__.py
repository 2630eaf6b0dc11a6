""".NET's configuration."""
