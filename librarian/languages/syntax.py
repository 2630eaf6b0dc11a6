"""The rules that a language gives the engine, next to its `tags.scm`. Only `grammars` is required."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tree_sitter import Node

from librarian.languages.embedded import Source
from librarian.languages.facts import Import
from librarian.languages.relatives import STEPS_PER_NODE, WIDE, shared_parts
from librarian.languages.work import spend

_LONG_TEXT = 4096  # Bytes. Reading a shorter text is not worth counting.

Step = tuple[Any, ...]  # An operator and its other operands, applied to the value: (ITEM, 0), (MEMBER, "x"), (ELEMENT,)
Unpacked = Iterable[tuple[Node, tuple[Step, ...]]]


class Reading(NamedTuple):
    """A match that a language's code makes, where no pattern can: the same captures and settings."""

    captures: dict[str, list[Node]]
    settings: dict[str, str | None]


def reading(role: str, node: Node, settings: Mapping[str, str | None] | None = None, **others: Node | None) -> Reading:
    return Reading({role: [node], **{name: [one] for name, one in others.items() if one}}, dict(settings or {}))


def text(node: Node | None) -> str:
    written = (node.text or b"") if node else b""
    if len(written) > _LONG_TEXT:
        spend(len(written))
    return written.decode(errors="replace")


def line(node: Node) -> int:
    return node.start_point[0] + 1


def parts(node: Node | None, limit: int | None = None) -> list[Node]:
    """The named children, without comments. With a limit, the cost does not depend on how many there are."""
    if node is None:
        return []
    found = shared_parts(node)[:limit]
    if len(found) > WIDE:
        spend(STEPS_PER_NODE * len(found))
    return found


def keyword_visibility(name: str, modifiers: frozenset[str], parent_kind: str | None) -> str:
    return next((word for word in ("private", "protected", "internal") if word in modifiers), "public")


@dataclass(frozen=True, eq=False)
class Syntax:
    # Each returns a grammar. They are tried in order until one parses the file cleanly.
    grammars: tuple[Callable[[], object], ...]
    # Reads an `@import` that has no `@module`.
    imports: Callable[[Node], Iterable[Import]] | None = None
    # By name: each turns all of a file's `@read.NAME` nodes, in order, into matches.
    readers: Mapping[str, Callable[[list[Node]], Iterable[Reading]]] = field(default_factory=dict)
    # The names in an `@unparsed` node, such as a macro's body: each with its line, and whether it is called.
    unparsed: Callable[[Node], Iterable[tuple[str, int, bool]]] | None = None
    # The words before a name that are modifiers, where the usual ones could be names of types.
    modifiers: frozenset[str] | None = None
    # The names that a `@pattern` binds, each with the steps from the value to it.
    unpack: Callable[[Node], Unpacked] | None = None
    # Corrects the modifiers found before a definition's name, given its node.
    amend_modifiers: Callable[[Node, frozenset[str]], frozenset[str]] | None = None
    visibility: Callable[[str, frozenset[str], str | None], str] = keyword_visibility
    # The text of a `@doc`, or of a comment, without its markers. Comments are handled by default.
    clean_doc: Callable[[str], str] | None = None
    # Takes the markup out of a definition's doc comment.
    plain_doc: Callable[[str], str] = str
    # Rewrites valid code that the grammar lacks, keeping every line in place. Tried only when a parse has errors.
    mend: Callable[[str], str] | None = None
    # Rewrites code that the grammar would pass over, keeping every line in place. It is given a parser. Its text is
    # read unless the original has fewer errors.
    prepare: Callable[[bytes, Callable[[bytes], Node]], bytes] | None = None
    # By language name: picks the code out of a file that holds other things too.
    embedded: Mapping[str, Callable[[str], Source]] = field(default_factory=dict)
    # Parents that belong to a definition (`export ...`), and siblings before it that do (`#[derive]`).
    wrappers: frozenset[str] = frozenset()
    attributes: frozenset[str] = frozenset()
    # Parents that belong to a definition only when it starts on their line: `type A int`, but not `type ( ... )`.
    sole_wrappers: frozenset[str] = frozenset()
    # Node types that may not run. After one, a variable assigned in it may still hold its earlier value.
    blocks: frozenset[str] = frozenset()
    # The first parameter of a method is the object.
    self_parameter: bool = False
    # A definition with a `@receiver` sees that type's members by their bare names, as one inside the type does.
    receiver_scope: bool = False
    # Functions of one name are told apart by their arguments, so calls keep them.
    overloads: bool = False
