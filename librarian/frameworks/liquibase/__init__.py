"""Liquibase's changelogs."""
