"""Syntax rules for shell scripts."""

import re
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Node

from librarian.languages.embedded import Source
from librarian.languages.facts import Import
from librarian.languages.shapes import child
from librarian.languages.syntax import Syntax, line, text

_BATS_TEST = re.compile(r"""^@test[ \t]+(["'])(.{1,300})\1[ \t]*\{""", re.MULTILINE)


def _imports(node: Node) -> Iterator[Import]:
    """A path that begins with a variable or a command, as `$(dirname "$0")/a.sh` does, is kept from there on."""
    written = re.sub(r"""["']""", "", text(child(node, "argument")))
    last = re.split(r"[)}]|\$\w+", written)[-1]
    if last.strip("/") and (last == written or last.startswith("/")):
        yield Import(written if last == written else f".{last}", None, None, line(node))


def _tests_as_functions(source: str) -> Source:
    return Source(_BATS_TEST.sub(lambda found: f"test_{re.sub(r'[^A-Za-z0-9]+', '_', found[2])}() {{", source))


SYNTAX = Syntax(
    grammars=(tree_sitter_bash.language,),
    imports=_imports,
    embedded={"bash": _tests_as_functions},
    modifiers=frozenset(),
)
