"""Sorts a file's tree-sitter query matches for the outline pass: by position, outer nodes first."""

from collections.abc import Iterator
from functools import cache
from operator import itemgetter

from tree_sitter import Node, Query

from librarian.languages.parsing import Captures, Parsed
from librarian.languages.relatives import of_type
from librarian.languages.syntax import Syntax

# The captures that say what a match is. Of those that start together on one node, the earlier here is handled first.
ROLES = (
    *("package", "parameter", "type_parameter", "import", "export", "definition", "local", "assignment", "narrowing"),
    *("return", "base", "scope", "branch", "doc", "types", "ignore", "unparsed"),
)
_RANKED = (*ROLES, "call", "reference")
_FIRST_USE = len(ROLES)
_NAME_TYPES = ("identifier", "field_identifier")  # The children of a `@names` that are each a `@name`.

Settings = dict[str, str | None]
# Both start with what they are sorted by: start, minus the end, the role's rank, and the pattern's number.
Event = tuple[int, int, int, int, Node, str, str, Captures, Settings]
Use = tuple[int, int, int, int, int, str, Node, Node]  # Then where its name ends, its kind, its node and its name.


class _Roles(dict[str, tuple[int, str, str] | None]):
    def __missing__(self, capture: str) -> tuple[int, str, str] | None:
        role, _, detail = capture.partition(".")
        self[capture] = (_RANKED.index(role), role, detail) if role in _RANKED else None
        return self[capture]


_ROLE_OF = _Roles()


def ordered(parsed: Parsed, syntax: Syntax) -> tuple[list[Event], list[Use]]:
    """Calls and references are kept apart, as five matches in six are those, and they change no scope."""
    events: list[Event] = []
    uses: list[Use] = []
    settings = pattern_settings(parsed.query)
    called = called_from = -1
    for pattern, captures in parsed.matches:
        for capture in captures:
            if not (known := _ROLE_OF[capture]):
                continue
            rank, role, detail = known
            if rank < _FIRST_USE or len(nodes := captures[capture]) > 1:
                _add(events, uses, pattern, capture, captures, settings[pattern])
                continue
            node = nodes[0]
            start, end = node.start_byte, node.end_byte
            if "name" in captures:
                name = captures["name"][0]
                uses.append((start, -end, rank, pattern, name.end_byte, detail or role, node, name))
                if capture == "call":
                    called, called_from = uses[-1][4], start
            elif end != called or start != called_from or role == "call":  # What is called is not also a reference.
                uses.append((start, -end, rank, pattern, end, detail or role, node, node))
    for captures, own in _readings(parsed, syntax):
        for capture in captures:
            _add(events, uses, len(settings), capture, captures, own)
    place = itemgetter(0, 1, 2, 3)
    events.sort(key=place)
    uses.sort(key=place)
    return _first_of_each(events), uses


@cache
def pattern_settings(query: Query) -> list[Settings]:
    return [query.pattern_settings(pattern) for pattern in range(query.pattern_count)]


def _add(events: list[Event], uses: list[Use], pattern: int, capture: str, captures: Captures, own: Settings) -> None:
    if known := _ROLE_OF[capture]:
        rank, role, detail = known
        for node in captures[capture]:
            if "names" in captures:
                for name in of_type(captures["names"][0], *_NAME_TYPES):
                    named = {**captures, "name": [name]}
                    events.append((node.start_byte, -node.end_byte, rank, pattern, node, role, detail, named, own))
            elif rank < _FIRST_USE:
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
