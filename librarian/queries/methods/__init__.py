"""Method packs: general advice for a kind of task, kept as data and filled in with what this repository has."""

from librarian.queries.methods.catalog import fitting_pack
from librarian.queries.methods.filling import list_packs, method

__all__ = ["fitting_pack", "list_packs", "method"]
