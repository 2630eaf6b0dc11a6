"""Sorts a file's tree-sitter query matches for the outline pass: by position, outer nodes first."""

from collections.abc import Iterator
from functools import cache
from operator import itemgetter

from tree_sitter import Node, Query

from librarian.languages.parsing import Parsed
from librarian.languages.relatives import of_type
from librarian.languages.roles import FIRST_USE, ROLE_OF, Captures, Use
from librarian.languages.syntax import Syntax

_NAME_TYPES = ("identifier", "field_identifier")  # The children of a `@names` that are each a `@name`.

Settings = dict[str, str | None]
Event = tuple[int, int, int, int, Node, str, str, Captures, Settings]  # It starts as a `Use` does.


def ordered(parsed: Parsed, syntax: Syntax) -> tuple[list[Event], list[Use]]:
    """Calls and references are kept apart, as they change no scope."""
    events: list[Event] = []
    uses, settings = parsed.uses, pattern_settings(parsed.query)
    for pattern, captures in parsed.matches:
        _add(events, uses, pattern, captures, settings[pattern])
    for captures, own in _readings(parsed, syntax):
        _add(events, uses, len(settings), captures, own)
    place = itemgetter(0, 1, 2, 3)
    events.sort(key=place)
    uses.sort(key=place)
    return _first_of_each(events), uses


@cache
def pattern_settings(query: Query) -> list[Settings]:
    return [query.pattern_settings(pattern) for pattern in range(query.pattern_count)]


def _add(events: list[Event], uses: list[Use], pattern: int, captures: Captures, own: Settings) -> None:
    for capture in captures:
        if not (known := ROLE_OF[capture]):
            continue
        rank, role, detail = known
        for node in captures[capture]:
            if rank < FIRST_USE and "names" in captures:
                for name in of_type(captures["names"][0], *_NAME_TYPES):
                    named = {**captures, "name": [name]}
                    events.append((node.start_byte, -node.end_byte, rank, pattern, node, role, detail, named, own))
            elif rank < FIRST_USE:
                events.append((node.start_byte, -node.end_byte, rank, pattern, node, role, detail, captures, own))
            else:
                name = captures["name"][0] if "name" in captures else node
                uses.append((node.start_byte, -node.end_byte, rank, pattern, name.end_byte, detail or role, node, name))


def _readings(parsed: Parsed, syntax: Syntax) -> Iterator[tuple[Captures, Settings]]:
    """The matches that the language's readers make."""
    for name, read in syntax.readers.items():
        capture = f"read.{name}"
        nodes = [node for _, captures in parsed.matches if capture in captures for node in captures[capture]]
        yield from read(sorted(nodes, key=lambda node: node.start_byte))


def _first_of_each(events: list[Event]) -> list[Event]:
    """Of the patterns that define one name, or match one parameter, the first in the file wins."""
    seen, kept = set(), []
    for event in events:
        _, _, _, _, node, role, _, captures, settings = event
        if role in ("definition", "local", "parameter"):
            name = (captures.get("name") or captures.get("pattern") or [node])[0]
            identity = (role == "parameter" or "anonymous" in settings, name.id, settings.get("twin"))
            if identity in seen:
                continue
            seen.add(identity)
        kept.append(event)
    return kept
