"""ActiveRecord."""
