"""Search: a query is parsed, looked up, turned into signals, and ranked by their weighted sum."""

from librarian.queries.search.answer import search
from librarian.queries.search.matches import Filters

__all__ = ["Filters", "search"]
