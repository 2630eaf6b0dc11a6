"""Tests whether a pattern rule matches one call, decorator or use of a name."""

import re
from functools import cached_property

from tree_sitter import Node

from librarian.languages.facts import FUNCTION_KINDS, TYPE_KINDS
from librarian.languages.patterns import anatomy
from librarian.languages.patterns.origins import Origins
from librarian.languages.patterns.rules import Rule
from librarian.languages.relatives import shared_parts
from librarian.languages.scopes import Draft, Scope
from librarian.languages.syntax import parts, text

_POSITIONS = re.compile(r"(-?\d+)(?:(:)(-?\d*))?")
_HOLES = re.compile(r"\$\{[^{}]*\}")
_SEARCHED_BYTES = 2000  # Of the arguments, by `when` and `unless`.
Selected = list[Node] | list[str]


class Use:
    def __init__(
        self,
        origins: Origins,
        node: Node,
        scope: Scope,
        is_call: bool,
        decorated: Draft | None,
        name: Node | None = None,
    ) -> None:
        self.origins, self.node, self.scope, self.is_call, self.decorated = origins, node, scope, is_call, decorated
        self.holder, self.name = anatomy.member(name) if name else anatomy.callee(node) or anatomy.member(node)
        self.word = text(self.name)

    @cached_property
    def receivers(self) -> tuple[str, ...]:
        """What it is called on: by origin, and as written. For an imported function, its module."""
        origin = self.origins.of_member(self.holder, self.name, self.scope).rpartition(".")[0]
        if self.holder is None:
            return (origin,)
        return origin, anatomy.code(self.holder).removeprefix("self.").removeprefix("this.").lstrip("$@_")

    @cached_property
    def arguments(self) -> tuple[list[Node], dict[str, Node]]:
        return anatomy.arguments(self.node)

    @cached_property
    def _argument_text(self) -> str:
        listed = anatomy.argument_list(self.node)
        return ((listed.text if listed else None) or b"")[:_SEARCHED_BYTES].decode(errors="replace")

    def fits(self, rule: Rule) -> bool:
        return (
            self._is_used_as(rule.use)
            and (not rule.on or any(map(rule.on.fullmatch, self.receivers)))
            and (not rule.when or bool(rule.when.search(self._argument_text)))
            and not (rule.unless and rule.unless.search(self._argument_text))
            and all(any(map(wanted.search, self.values(rule.parts[part]))) for part, wanted in rule.match.items())
        )

    def _is_used_as(self, use: str) -> bool:
        if use in ("call", "value"):
            return self.is_call == (use == "call")
        if not self.decorated:
            return False
        kind = self.decorated.kind
        on = "class" if kind in TYPE_KINDS else "function" if kind in FUNCTION_KINDS else "field"
        return use in ("decorator", on)

    def is_assigned(self) -> bool:
        """As `environ` is in `environ["A"] = "1"`."""
        key = None if self.is_call else self.node.parent
        outer = key.parent if key else None
        return bool(outer and "assignment" in outer.type and outer.child_by_field_name("left") == key)

    def values(self, selectors: str) -> list[str]:
        return [one if isinstance(one, str) else self._template(one) for one in self.select(selectors)]

    def subjects(self, selectors: str) -> list[str]:
        """Where each value comes from, and then the value as written."""
        nodes = [one for one in self.select(selectors) if not isinstance(one, str)]
        return [self.origins.of(node, self.scope) for node in nodes] + self.values(selectors)

    def _template(self, node: Node) -> str:
        """A variable that holds text stands for that text."""
        bound = self.origins.binding(node, self.scope) if "identifier" in node.type else None
        if bound and bound.value and bound.position is None and not bound.steps:
            held = anatomy.template(bound.value)
            if _HOLES.sub("", held):
                return held
        return anatomy.template(node)

    def select(self, selectors: str) -> Selected:
        """What the first selector that finds anything finds."""
        return next((found for selector in selectors.split() if (found := self._select(selector))), [])

    def _select(self, selector: str) -> Selected:
        if selector.startswith("="):
            return [selector[1:]]
        if selector == "@word":
            return [self.word]
        if selector == "@receiver":
            return [self.holder] if self.holder else list[Node]()
        if selector == "@origin":
            return [self.receivers[0]]
        if selector == "@decorated":
            return [self.decorated.name] if self.decorated else list[str]()
        if selector in ("[]", ".", "||"):
            return self._around(selector)
        positional, keywords = self.arguments
        if position := _POSITIONS.fullmatch(selector):
            start = int(position[1])
            stop = (int(position[3]) if position[3] else None) if position[2] else (start + 1 or None)
            chosen = positional[start:stop]
        else:
            chosen = [keywords[selector]] if selector in keywords else []
        return [item for node in chosen for item in anatomy.items(node)]

    def _around(self, selector: str) -> Selected:
        """The key or property that is read from the value, or the fallback after `||`."""
        outer = self.node.parent
        inner = shared_parts(outer) if outer else []
        if not outer or len(inner) < 2:
            return list[str]()
        if selector == "||":
            whole = outer if self.is_call else outer.parent
            operator = text(whole.child_by_field_name("operator")) if whole else ""
            is_first = parts(whole, 1) in ([outer], [self.node])
            return parts(whole)[-1:] if is_first and operator in ("||", "??", "or") else list[Node]()
        if selector == "[]":
            is_index = any(word in outer.type for word in ("subscript", "element_", "index"))
            return [inner[-1]] if is_index and inner[0] == self.node else list[Node]()
        if inner[0].type == "object_pattern":
            return [re.split(r"\W", text(key))[0] for key in parts(inner[0])]
        holder, name = anatomy.member(outer)
        is_member = holder == self.node and outer.start_byte == self.node.start_byte  # Not `name = value`.
        return [text(name)] if is_member else list[str]()
