"""Computations over what sources and languages give."""
