"""Turns the nodes of one file's syntax tree into terms, with each variable joined to its value and type."""

import re
from collections.abc import Callable, Iterable
from itertools import islice

from tree_sitter import Node

from librarian.frameworks.wiring.tables.term import NOTHING, Kind, Term
from librarian.languages import expressions as ex
from librarian.languages.outline import Outline
from librarian.languages.patterns import anatomy
from librarian.languages.patterns.origins import Origins
from librarian.languages.relatives import ancestors
from librarian.languages.scopes import Binding, Scope
from librarian.languages.semantics import words
from librarian.languages.syntax import line, parts, text
from librarian.languages.work import spend

_MOST_DEPTH, _MOST_ITEMS = 60, 1000
_NAME = re.compile(r"[$@]{0,2}[^\W\d][\w$]*[?!]?")
_SELF = words("self this $this cls static")
_PAIRS = anatomy.PAIRS | words("array_element_initializer")
_RECORDS = anatomy.OBJECTS | words("literal_value")
_FUNCTIONS = anatomy.FUNCTIONS | words("block do_block")
MARKS = words("decorator annotation marker_annotation")
_SUBSCRIPTS = words("subscript subscript_expression index_expression element_reference")
_PASSED = words("spread_element dictionary_splat hash_splat_argument list_splat splat_argument satisfies_expression")


def is_string(node: Node) -> bool:
    return anatomy.is_string(node) or node.type in ("nowdoc_body", "text_block")


class Builder:
    def __init__(self, folder: str, outline: Outline, root: Node, undoes: Callable[[Node], bool]) -> None:
        self._outline, self._root, self._origins = outline, root, Origins(outline)
        self._undoes = undoes
        self._is_ruby = folder == "ruby"
        self._known: dict[int, Term] = {}
        self._bound: dict[Binding, Term] = {}
        self._fields = {binding for draft in outline.drafts for binding in draft.bindings}
        self.taken: list[Term] = []  # Members that a pattern unpacks.
        self._depth = 0

    def mark(self, node: Node, scope: Scope) -> Term:
        return self.term(node if node.child_by_field_name("name") else [node, *parts(node)][-1], scope)

    def term(self, node: Node, scope: Scope) -> Term:
        node = anatomy.bare(node)
        if node.id not in self._known:
            spend(1)
            self._known[node.id] = NOTHING  # For a value that holds itself.
            if self._depth < _MOST_DEPTH:
                self._depth += 1
                self._known[node.id] = term = _bounded(self._read(node, scope))
                self._depth -= 1
                if term.kind in (Kind.CALL, Kind.NAME, Kind.TEXT, Kind.PAIR) and term.owner is None:
                    term.owner, term.undoes = scope.owner, self._undoes(node)
        return self._known[node.id]

    def _terms(self, nodes: Iterable[Node], scope: Scope) -> tuple[Term, ...]:
        return tuple(self.term(one, scope) for one in nodes)

    def _read(self, node: Node, scope: Scope) -> Term:
        inner, at = parts(node, _MOST_ITEMS), line(node)
        if is_string(node) or anatomy.is_concatenation(node):
            return self._text(node, scope)
        if node.type in anatomy.SYMBOLS:
            return Term(Kind.TEXT, text(node).strip(":"), at)
        if node.type in _FUNCTIONS:
            returned = own.returns[:1] if (own := self._outline.scopes.get(node.id)) else []
            return Term(
                Kind.FUNCTION, "", at, items=tuple(filter(None, map(self.value, returned))), block=node.start_byte
            )
        if node.type == "shorthand_property_identifier":
            return Term(Kind.PAIR, text(node), at, self._named(node, scope))
        if node.type in _PAIRS and inner and (len(inner) > 1 or node.type == "pair"):
            key = text(inner[0])[: anatomy.MAX_CODE].strip("\"'`:")
            return Term(Kind.PAIR, key, at, self.term(inner[-1], scope), self._terms(inner[:-1][:1], scope))
        if (node.type in _PASSED or node.type in _PAIRS) and inner:
            return self.term(inner[0], scope)
        if node.type == "composite_literal" and len(inner) > 1:
            return Term(Kind.VARIABLE, "", at, self.term(inner[-1], scope), (type_term(inner[0]),))
        if node.type in _RECORDS or node.type in anatomy.LISTS:
            items = self._terms(inner, scope)
            is_record = node.type in anatomy.OBJECTS or any(one.kind is Kind.PAIR for one in items)
            return Term(Kind.RECORD if is_record else Kind.LIST, "", at, items=items)
        if node.type in _SUBSCRIPTS and len(inner) == 2:
            return Term(Kind.ITEM, "", at, self.term(inner[0], scope), self._terms(inner[1:], scope))
        if called := anatomy.member(node) if node.type in MARKS else anatomy.callee(node):
            return self._call(node, *called, scope)
        if node.type.endswith("_type") and node.type != "qualified_type":
            return type_term(node)
        if named := self._named(node, scope):
            return named
        is_operation = any(word in node.type for word in ("binary", "unary", "operator", "conditional", "ternary"))
        return Term(Kind.OTHER, anatomy.code(node), at, items=self._terms(inner if is_operation else (), scope))

    def _text(self, node: Node, scope: Scope) -> Term:
        """Each piece stays on its line, so that a name in SQL has its true place."""
        pieces: list[str] = []
        holes: list[Term] = []
        pending, at = [node], line(node)
        while pending:
            one = anatomy.bare(pending.pop())
            if anatomy.is_concatenation(one):
                pending += parts(one, _MOST_ITEMS)[::-1]
                continue
            for piece in anatomy.string_pieces(one) if is_string(one) else [one]:
                written = re.sub(r"\\[nrt]", " ", piece).replace("\\", "") if isinstance(piece, str) else "${}"
                pieces.append("\n" * (line(one if isinstance(piece, str) else piece) - at) + written)
                at += pieces[-1].count("\n")
                if not isinstance(piece, str):
                    holes.append(self.term(piece, scope))
                    pieces.append("\n" * (piece.end_point[0] + 1 - at))
                    at += len(pieces[-1])
        return Term(Kind.TEXT, "".join(pieces)[: anatomy.MAX_TEXT], line(node), items=tuple(holes))

    def _call(self, node: Node, holder: Node | None, name: Node, scope: Scope) -> Term:
        listed = anatomy.argument_list(node)
        given = [listed] if listed and is_string(listed) else parts(listed, _MOST_ITEMS)
        items = tuple(self._argument(one, scope) for one in [*given, *node.children_by_field_name("block")])
        term = Term(Kind.CALL, _last(name), line(name), self._holder(holder, scope), items)
        return self._assigned(node, term, scope) if self._is_ruby and not listed else term

    def _argument(self, node: Node, scope: Scope) -> Term:
        """PHP, Kotlin and C# label an argument within its own node."""
        value, inner = self.term(node, scope), parts(node, 2) if node.type in ("argument", "value_argument") else []
        is_labelled = len(inner) > 1 and _NAME.fullmatch(text(inner[0]))
        return _bounded(Term(Kind.PAIR, text(inner[0]), line(node), value, owner=scope.owner)) if is_labelled else value

    def _holder(self, node: Node | None, scope: Scope) -> Term | None:
        return self.term(node, scope) if node else self._self("self", scope) if self._is_ruby else None

    def _self(self, word: str, scope: Scope) -> Term:
        function = scope.function
        while function and not function.draft and function.parent:
            function = function.parent.function
        method = function.draft if function else None
        is_class = not method or not method.modifiers.isdisjoint(("static", "classmethod"))
        return Term(Kind.CLASS if is_class or word == "static" else Kind.SELF, scope.container or "", 0)

    def _named(self, node: Node, scope: Scope) -> Term | None:
        holder, name = anatomy.member(node)
        if not _NAME.fullmatch(word := _last(name)):
            return None
        if word in _SELF and not holder:
            return self._self(word, scope)
        bound = None if holder else self._origins.binding(node, scope)
        if bound and bound.is_variable and bound not in self._fields:
            return self.variable(bound, word, line(node))
        is_alone = not holder and node.type != "identifier"
        term = Term(Kind.NAME, word, line(name), None if is_alone else self._holder(holder, scope))
        return self._assigned(node, term, scope) if holder else term

    def _assigned(self, node: Node, term: Term, scope: Scope) -> Term:
        outer = node.parent
        if outer and outer.type == "expression_list":
            node, outer = outer, outer.parent
        if outer and "assignment" in outer.type and outer.child_by_field_name("left") == node:
            term.is_assigned, term.items = True, self._terms(outer.children_by_field_name("right")[:1], scope)
        return term

    def variable(self, bound: Binding, word: str, at: int) -> Term:
        typed = bound if bound.type else bound.declared
        declared = (type_term(typed.type),) if typed and typed.type and not bound.steps else ()
        function = bound.scope.draft if bound.position is not None and not bound.steps else None
        term = Term(Kind.VARIABLE, word, at, self.value(bound), declared)
        if function and bound.position is not None:
            is_method = bound.scope.parameters[0].name in ("self", "cls") if bound.scope.parameters else False
            term.owner, term.position = function.key, bound.position - is_method
        return _bounded(term)

    def value(self, bound: Binding) -> Term | None:
        if bound in self._bound:
            return self._bound[bound]
        value = self.term(bound.value, bound.scope) if bound.value else None
        if bound.position is not None and not bound.scope.draft:
            value = self._given(bound)
            value.position, value.block = bound.position, bound.scope.node.start_byte
        if bound.type and bound.steps:
            value = type_term(bound.type)
        at = line(bound.value or bound.type or bound.scope.node)
        for operator, *operands in bound.steps if value else ():
            if operator == ex.MEMBER:
                value = Term(Kind.NAME, str(operands[0]), at, value, owner=bound.scope.owner)
                self.taken.append(value)
            elif operator != ex.UNWRAP:
                position = operands[0] if operator == ex.ITEM and isinstance(operands[0], int) else None
                value = Term(Kind.ITEM, "", at, value, position=position)
        if value:
            self._bound[bound] = value = _bounded(value)
        return value

    def _given(self, bound: Binding) -> Term:
        block, outer = bound.scope.node, bound.scope.parent
        for node in islice(ancestors(block, self._root), 3):
            if (called := anatomy.callee(node)) and called[1].end_byte <= block.start_byte and outer:
                first = [one for one in parts(anatomy.argument_list(node), 1) if one.end_byte <= block.start_byte]
                holder, items = self._holder(called[0], outer), self._terms(first, outer)
                return Term(Kind.GIVEN, _last(called[1]), line(called[1]), holder, items)
        return Term(Kind.GIVEN, "", line(block))


def _last(name: Node) -> str:
    return text(name)[: anatomy.MAX_CODE].rpartition("\\")[2].partition("<")[0]


def type_term(node: Node) -> Term:
    return Term(Kind.TYPE, anatomy.code(node), line(node))


def _bounded(term: Term) -> Term:
    """Variables can nest terms without end, and each of their readers recurses."""
    term.depth = 1 + max((one.depth for one in (term.holder, *term.items) if one), default=0)
    if term.depth > _MOST_DEPTH:
        term.holder, term.items, term.depth = None, (), 1
    return term
