"""Reads a file's calls, members, definitions and SQL strings as terms."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice, takewhile

from tree_sitter import Node

from librarian.frameworks.wiring.tables.builder import MARKS, Builder, is_string, type_term
from librarian.frameworks.wiring.tables.term import NOTHING, Definition, Kind, Terms
from librarian.languages.embedded import Source
from librarian.languages.engine import read_parsed
from librarian.languages.outline import Outline
from librarian.languages.parsing import Parsed
from librarian.languages.patterns import anatomy
from librarian.languages.relatives import ancestors
from librarian.languages.scopes import Binding, Draft, Scope
from librarian.languages.syntax import line, parts, text

# Matches any file with a statement.
STATEMENT = (
    r"(?i)\b(?:select\s[^;]{0,900}?\bfrom\s|insert\s+(?:\w+\s+){0,2}into\s|update\s+\S+\s+(?:\w+\s+){0,2}set\s"
    r"|delete\s+from\s|(?:create|alter|drop|rename|truncate)\s+(?:\w+\s+){0,2}table\s)"
)
_IN_SQL = re.compile(
    rb"(?i:\b(?:select|from|into|update|table|join|where)\s)|\b(?:AND|OR|BY)\s|[\"'`]\w{1,3}\.[a-z_]+[\"'` ]"
)
_UNDOING = re.compile(rb"[dD]own|Rollback|reverse_sql")
_DOWN = re.compile(r"[dD]own(?:grade\w*|[A-Z_\d]\w*)?|Rollback|reverse_sql|\w*(?:[a-z\d]Down|_down)")
_LONGEST_HEAD = 600  # Bytes. Enough for a field with its tags.
_MOST_MARKS, _MOST_VALUES = 50, 8


def terms_of(language: str, text: str) -> Terms:
    return read_parsed(language, text, _read) or Terms()


def _read(folder: str, outline: Outline, parsed: Parsed, source: Source) -> Terms:
    downs = [(-1, 0), *sorted(_down_halves(outline.source, parsed.root))]
    starts, ends = [start for start, _ in downs], [*accumulate((end for _, end in downs), max)]

    def undoes(node: Node) -> bool:
        return node.start_byte < ends[bisect_right(starts, node.start_byte) - 1]

    build = Builder(folder, outline, parsed.root, undoes)
    sites = (outline.sites[end] for end in sorted(outline.sites))
    used = [build.term(node, scope) for kind, node, _, scope in sites if _is_use(kind, node, outline)]
    for binding in outline.bindings:
        if binding.steps:
            build.value(binding)
    terms = Terms(
        tuple(dict.fromkeys(one for one in used + build.taken if one.kind in (Kind.CALL, Kind.NAME))),
        tuple(_definition(build, draft, outline.source) for draft in outline.drafts),
        tuple(build.term(*one) for one in _sql(outline, parsed.root)),
    )
    pending = [*terms.used, *terms.sql] if source.lines else []  # A template's code does not have its lines.
    seen = {NOTHING, *pending}
    for term in pending:
        term.line = source.real(term.line)
        pending += (new := [one for one in dict.fromkeys((term.holder, *term.items)) if one and one not in seen])
        seen.update(new)
    return terms


def _is_use(kind: str, node: Node, outline: Outline) -> bool:
    """A call, a member, or a bare name that may be a call."""
    is_bare = kind == "bare" and node.end_byte not in outline.not_references
    return kind == "call" or is_bare or (kind != "type" and node.named_child_count > 1)


def _down_halves(source: bytes, root: Node) -> Iterator[tuple[int, int]]:
    """The bytes of `def down`, `exports.down = ...`, `Rollback: ...` and `direction.down { ... }`."""
    for found in _UNDOING.finditer(source):
        name = root.descendant_for_byte_range(*found.span())
        if name and _DOWN.fullmatch(anatomy.code(name)) and "string" not in name.type and (outer := name.parent):
            if outer.end_byte == name.end_byte and "body" not in outer.type and outer.parent:
                outer = outer.parent
            if "argument" not in outer.type or outer.type in anatomy.PAIRS:
                yield name.start_byte, outer.end_byte


def _sql(outline: Outline, root: Node) -> Iterator[tuple[Node, Scope]]:
    ends, done = sorted(outline.sites), 0
    for found in _IN_SQL.finditer(outline.source) if re.search(STATEMENT, text(root)) else ():
        node = root.descendant_for_byte_range(found.start(), found.end() - 1) if found.start() >= done else None
        if node and (string := next(filter(is_string, [node, *islice(ancestors(node, root), 2)]), None)):
            whole = [string, *takewhile(anatomy.is_concatenation, ancestors(string, root))][-1]
            done, index = whole.end_byte, bisect_left(ends, whole.start_byte + 1)
            # The scope of a name in it is exact. Blocks and variables have scopes that no node opens.
            inner = [outline.sites[end][3] for end in ends[index : index + 1] if end <= done]
            outer = (outline.scopes.get(one.id) for one in ancestors(whole, root))
            yield whole, inner[0] if inner else next(filter(None, outer), outline.file)


def _definition(build: Builder, draft: Draft, source: bytes) -> Definition:
    around = [one for outer in dict.fromkeys([draft.node, draft.extent]) for one in parts(outer, _MOST_MARKS)]
    around += [one for outer in around if outer.type == "modifiers" for one in parts(outer, _MOST_MARKS)]
    body = min((one.start_byte for one in draft.captures.get("body", ())), default=draft.node.end_byte)
    head = source[draft.node.start_byte : min(body, draft.node.start_byte + _LONGEST_HEAD)]
    declared = draft.scope.result or next((one.type for one in draft.bindings if one.type), None)
    given = [one for one in (draft.bindings or draft.scope.returns)[:_MOST_VALUES] if one.value]
    given = given or [Binding(draft.scope, 0, value=one) for one in _unbound_value(draft)]
    return Definition(
        *("", draft.key, draft.name, draft.kind, line(draft.name_node), draft.extent.end_point[0] + 1),
        *(draft.parent.key if draft.parent else None, frozenset(draft.modifiers), head.decode(errors="replace")),
        tuple(map(type_term, draft.scope.bases)),
        tuple(build.mark(one, draft.scope) for one in around if one.type in MARKS),
        type_term(declared) if declared else NOTHING,
        tuple(build.value(one) or NOTHING for one in given),
    )


def _unbound_value(draft: Draft) -> list[Node]:
    """The resolver needs no value where a type is declared, so a constant's or a last `return`'s may be missing."""
    node = draft.node
    for _ in range(3):
        if value := node.child_by_field_name("value") if draft.kind == "constant" else None:
            return [value]
        node = [node, *parts(node)][-1]
        if node.type == "return_statement":
            return parts(node, 1)
    return []
