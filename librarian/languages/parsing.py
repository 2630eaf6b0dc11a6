"""Parses text into a syntax tree and query matches, within fixed limits, and reports parse problems."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from itertools import count, islice
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor, Tree

from librarian.languages.catalog import FOLDER, family
from librarian.languages.facts import Problem
from librarian.languages.pattern_files import shape_files
from librarian.languages.roles import Matches, Use, without_plain_uses
from librarian.languages.syntax import Syntax, line
from librarian.languages.work import TooComplexError, allowance_for, spend

MAX_NESTING = 400  # A query's cost grows with the square of the depth. Written code stays far below this.
MAX_PROBLEMS = 10  # After the first few, syntax errors are echoes.
# Tree-sitter reports progress every 100 operations, and ordinary code takes about one for each byte. Counting
# operations instead of seconds gives every machine the same result.
_OPERATIONS_PER_BYTE = 20
_STEPS_PER_REPORT = 1000  # Of a query: tree-sitter's WORK_PER_QUERY_CALLBACK_CHECK.
# Tree-sitter compares these in pairs, and does not count that. Each level of nesting can hold several.
_MAX_PARTIAL_MATCHES = 10 * MAX_NESTING
_REPAIR_ATTEMPTS = 6  # Each is one more parse.
_CHUNK = 1 << 12  # Bytes. What is read again within one chunk is not counted.
_BYTES_PER_STEP = 16  # That the parser reads.
_INHERITS = re.compile(r"^; inherits: (\w+)$", re.MULTILINE)
_CONFLICT = re.compile(r"(<{7}|\|{7}|={7}|>{7})(?: |$)")


class Parsed(NamedTuple):
    root: Node
    source: bytes
    matches: Matches  # But for those in `uses`.
    uses: list[Use]
    query: Query
    problems: list[Problem]


def parse(folder: str, syntax: Syntax, text: str) -> Parsed:
    # Go's grammar needs a newline after a type, and those of C and C++ need one after a directive.
    text, problems = _without_conflicts(text.removesuffix("\n") + "\n")
    attempts = []
    for source, load in _readings(syntax, text):
        attempts.append((_tree(_grammar(load), source), source, load))
        if not attempts[-1][0].root_node.has_error:
            break
    tree, source, load = min(attempts, key=lambda attempt: _damage(attempt[0]))
    if tree.root_node.has_error:
        lines = dict.fromkeys(line(node) for node in islice(_errors(tree), MAX_PROBLEMS))
        problems += [Problem(number, "syntax error") for number in lines or [1]]
        tree, source = _repaired(tree, source)
    if deep := _too_deep(tree.root_node):
        problems.append(Problem(line(deep), f"code nested more than {MAX_NESTING} levels deep is not read"))
    query = _query(folder, load)
    return Parsed(tree.root_node, source, *without_plain_uses(_matches(query, tree.root_node)), query, problems)


def _matches(query: Query, root: Node) -> Matches:
    cursor = QueryCursor(query, match_limit=_MAX_PARTIAL_MATCHES)
    cursor.set_max_start_depth(MAX_NESTING)

    def charge(_offset: int) -> bool:
        spend(_STEPS_PER_REPORT)
        return cursor.did_exceed_match_limit

    matches = cursor.matches(root, progress_callback=charge)
    if cursor.did_exceed_match_limit:
        raise TooComplexError
    return matches


def syntax_tree(language: str, text: str) -> Node | None:
    """The tree alone, as the text is written. None if it is too complex, or if finding a node in it would be slow."""
    syntax: Syntax = import_module(f"{__package__}.{family(language)}.syntax").SYNTAX
    trees = []
    with suppress(TooComplexError), allowance_for(text):
        for load in syntax.grammars:
            trees.append(_tree(_grammar(load), text.encode(errors="replace")))
            if not trees[-1].root_node.has_error:
                break
    root = min(trees, key=_damage).root_node if trees else None
    return None if root is None or _too_deep(root) or _has_wide_error(root) else root


def _has_wide_error(root: Node) -> bool:
    """Tree-sitter keeps long lists as balanced trees, but not the children of an error."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        if node.is_error and node.child_count > MAX_NESTING:
            return True
        pending += [child for child in node.children if child.has_error]
    return False


def _readings(syntax: Syntax, text: str) -> Iterator[tuple[bytes, Callable[[], object]]]:
    source = text.encode(errors="replace")
    if syntax.prepare:
        prepared = syntax.prepare(source, lambda part: _tree(_grammar(syntax.grammars[0]), part).root_node)
        yield from ((prepared, load) for load in syntax.grammars if prepared != source)
    yield from ((source, load) for load in syntax.grammars)
    if syntax.mend and (mended := syntax.mend(text)) != text:
        yield from ((mended.encode(errors="replace"), load) for load in syntax.grammars)


@cache
def _grammar(load: Callable[[], object]) -> Language:
    return Language(load())


@cache
def _query(folder: str, load: Callable[[], object]) -> Query:
    """`tags.scm`, what only this grammar has in a file named after its function, and each `patterns.scm`."""
    files = [*(FOLDER / folder / name for name in ("tags.scm", f"{load.__name__}.scm")), *shape_files(folder)]
    own = "\n".join(file.read_text(encoding="utf-8") for file in files if file.exists())
    inherited = [(FOLDER / name / "tags.scm").read_text(encoding="utf-8") for name in _INHERITS.findall(own)]
    return Query(_grammar(load), "\n".join([own, *inherited]))


def _tree(grammar: Language, source: bytes) -> Tree:
    reports, allowed = count(), 1000 + len(source) * _OPERATIONS_PER_BYTE // 100
    unpaid = 0

    def read(offset: int, _point: object) -> bytes:
        nonlocal unpaid
        unpaid += len(chunk := source[offset : offset + _CHUNK])
        return chunk

    def charge(*_: object) -> bool:
        """Some grammars look through a whole run of comments or annotations at each one, in a single operation."""
        nonlocal unpaid
        steps, unpaid = divmod(unpaid, _BYTES_PER_STEP)
        spend(steps)
        return next(reports) > allowed

    try:
        tree = Parser(grammar).parse(read, progress_callback=charge)
    except ValueError as error:
        raise TooComplexError from error
    # Only a tree that was parsed from bytes can give a node's text quickly. The second parse reuses the first.
    return Parser(grammar).parse(source, tree)


def _without_conflicts(text: str) -> tuple[str, list[Problem]]:
    """Keeps our side of each merge conflict, and blanks the rest."""
    if "<<<<<<<" not in text:
        return text, []
    rows, problems = text.split("\n"), []
    start = divider = None
    for index, row in enumerate(rows):
        marker = row[0] if _CONFLICT.match(row) else None
        if marker == "<":
            start, divider = index, None
        elif marker in ("|", "=") and start is not None and divider is None:
            divider = index
        elif marker == ">" and start is not None and divider is not None:
            rows[start] = ""
            rows[divider : index + 1] = [""] * (index + 1 - divider)
            problems.append(Problem(start + 1, "merge conflict: only the first side is read"))
            start = divider = None
    return "\n".join(rows), problems[:MAX_PROBLEMS]


def _errors(tree: Tree) -> Iterator[Node]:
    """The outermost broken nodes, in order."""
    pending = [tree.root_node]
    while pending:
        node = pending.pop()
        broken = [] if node.is_error else [child for child in node.children if child.has_error]
        if node.has_error and not broken:
            yield node
        pending += reversed(broken)


def _damage(tree: Tree) -> int:
    return sum(1 + node.end_point[0] - node.start_point[0] for node in _errors(tree))


def _repaired(tree: Tree, source: bytes) -> tuple[Tree, bytes]:
    """One unclosed bracket can swallow the functions after it. Blanking the line at fault brings them back."""
    tried: set[int] = set()
    while len(tried) < _REPAIR_ATTEMPTS:
        row = next((row for row in _suspects(tree) if row not in tried), None)
        if row is None:
            break
        tried.add(row)
        rows = source.split(b"\n")
        rows[row] = b""
        edited = b"\n".join(rows)
        candidate = _tree(tree.language, edited)
        if _damage(candidate) * 2 <= _damage(tree):
            tree, source = candidate, edited
    return tree, source


def _suspects(tree: Tree) -> Iterator[int]:
    """Rows of the brackets and quotes that an error of several lines left open, then its last and first parts."""
    for error in islice(_errors(tree), MAX_PROBLEMS):
        if error.end_point[0] > error.start_point[0]:
            loose = [child for child in error.children if child.type in ("(", "[", '"', "'", "string_start")]
            yield from (child.start_point[0] for child in reversed(loose))
            yield from (child.start_point[0] for child in error.children[-1:])
            yield error.start_point[0]


def _too_deep(root: Node) -> Node | None:
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth >= MAX_NESTING:
            return node
        room = MAX_NESTING - depth
        pending += [(child, depth + 1) for child in node.named_children if child.descendant_count >= room]
    return None
