"""Sinatra."""
