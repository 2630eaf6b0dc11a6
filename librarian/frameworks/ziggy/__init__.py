"""Ziggy, which gives scripts the named routes of Laravel."""
