"""Viper."""
