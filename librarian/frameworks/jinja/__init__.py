"""Jinja and Django templates."""
