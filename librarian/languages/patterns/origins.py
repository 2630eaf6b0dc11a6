"""Traces a value to its origin within one file, such as `sqlalchemy.orm.Session()` for a parameter of that type."""

import re
from bisect import bisect_right

from tree_sitter import Node

from librarian.languages.facts import WILDCARD
from librarian.languages.outline import Outline
from librarian.languages.patterns.anatomy import bare, callee, member
from librarian.languages.scopes import TYPE, VISIBLE_FROM, Binding, Scope
from librarian.languages.syntax import text

LOCAL = "<local>"
MAX_STEPS = 40  # Through variables and chained calls. It also ends `a = a.b()`.
_TYPE_NAME = re.compile(r"(?:(?:Optional|Annotated)\[)?[\W]*([\w.:]*\w)")
_REQUIRE = re.compile(r"""require\(["'](?:node:)?([^"']*)["']\)""")
_SELF = ("self", "this", "cls", "$this")


class Origins:
    def __init__(self, outline: Outline) -> None:
        self.imported: dict[str, str] = {}
        for entry, _ in outline.imports:
            module = (entry.bound_module or entry.module).removeprefix("node:")
            whole = entry.name in (None, "default", "=", WILDCARD)
            if alias := entry.alias or (None if entry.name else module.rpartition("/")[2]):
                self.imported[alias] = module if whole else f"{module}.{entry.name}"

    def binding(self, node: Node, scope: Scope) -> Binding | None:
        """Of a variable, or of a field that is read from the object itself."""
        holder, name = member(node)
        word = text(name)
        if holder:
            owner = scope.nearest(TYPE) if text(holder) in _SELF else None
            field = owner.members.get(word) if owner else None
            return field.bindings[0] if field and field.bindings else None
        around: Scope | None = scope
        while around:
            if visible := bisect_right(around.names.get(word, ()), node.start_byte, key=VISIBLE_FROM):
                return around.names[word][visible - 1]
            if (draft := around.members.get(word)) and draft.bindings:
                return draft.bindings[0]
            around = around.parent
        return None

    def of(self, node: Node, scope: Scope, steps: int = 0) -> str:
        node = bare(node)
        if steps > MAX_STEPS:
            return LOCAL
        if called := callee(node):
            if text(called[1]) == "require" and (required := _REQUIRE.fullmatch(text(node))):
                return required[1]
            return self.of_member(*called, scope, steps + 1) + "()"
        if (bound := self.binding(node, scope)) and bound.is_variable:
            if bound.type and (written := _TYPE_NAME.match(text(bound.type)[:200])) and written[1] != "var":
                head, dot, rest = written[1].partition(".")
                return self.imported.get(head, head) + dot + rest + "()"
            if bound.value:
                return self.of(bound.value, bound.scope, steps + 1)
        return self.of_member(*member(node), scope, steps + 1)

    def of_member(self, holder: Node | None, name: Node, scope: Scope, steps: int = 0) -> str:
        word = text(name)[:200]
        if holder:
            return f"{self.of(holder, scope, steps)}.{word}"
        if word in self.imported:
            return self.imported[word]
        return f"{LOCAL}.{word}" if _is_defined(word, scope) else word


def _is_defined(word: str, scope: Scope) -> bool:
    """A method does not hide a built-in of its name."""
    around: Scope | None = scope
    while around and word not in around.names and (around.kind == TYPE or word not in around.members):
        around = around.parent
    return around is not None
