"""Pydantic's settings classes."""
