"""Judges code as a compiler would, as far as the resolver is sure: names, members, calls and interfaces."""
