"""The chi router."""
