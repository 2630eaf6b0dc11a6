"""The four levels of knowledge: system, component, entity and source. `overview` walks them, and `context` picks."""

from librarian.queries.hierarchy.choosing import context
from librarian.queries.hierarchy.drawing import diagram
from librarian.queries.hierarchy.walking import overview

__all__ = ["context", "diagram", "overview"]
