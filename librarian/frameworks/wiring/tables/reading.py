"""Reads a file's terms from its syntax tree."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from tree_sitter import Node

from librarian.frameworks.wiring.tables.term import NOTHING, Definition, Kind, Term, Terms
from librarian.languages import expressions as ex
from librarian.languages.embedded import Source
from librarian.languages.engine import read_parsed
from librarian.languages.outline import Outline
from librarian.languages.parsing import Parsed
from librarian.languages.patterns import anatomy
from librarian.languages.patterns.origins import Origins
from librarian.languages.relatives import ancestors
from librarian.languages.scopes import Binding, Draft, Scope
from librarian.languages.semantics import words
from librarian.languages.syntax import line, parts, text
from librarian.languages.work import spend

# Matches any file with a statement. DuckDB reads it too.
STATEMENT = (
    r"(?i)\b(?:select\s[^;]{0,900}?\bfrom\s|insert\s+(?:\w+\s+){0,2}into\s|update\s+\S+\s+(?:\w+\s+){0,2}set\s"
    r"|delete\s+from\s|(?:create|alter|drop|rename|truncate)\s+(?:\w+\s+){0,2}table\s)"
)
_IN_SQL = re.compile(
    rb"(?i:\b(?:select|from|into|update|table|join|where)\s)|\b(?:AND|OR|BY)\s|[\"'`]\w{1,3}\.[a-z_]+[\"'` ]"
)
_UNDOING = re.compile(rb"[dD]own|Rollback|reverse_sql")
_DOWN = re.compile(r"[dD]own(?:grade\w*|[A-Z_\d]\w*)?|Rollback|reverse_sql|\w*(?:[a-z\d]Down|_down)")
_MOST_DEPTH, _MOST_ITEMS, _LONGEST_HEAD = 60, 1000, 600
_NAME = re.compile(r"[$@]{0,2}[^\W\d][\w$]*[?!]?")
_SELF = words("self this $this cls static")
_PAIRS = anatomy.PAIRS | words("array_element_initializer")
_RECORDS = anatomy.OBJECTS | words("literal_value")
_FUNCTIONS = anatomy.FUNCTIONS | words("block do_block")
_MARKS = words("decorator annotation marker_annotation")
_SUBSCRIPTS = words("subscript subscript_expression index_expression element_reference")
_PASSED = words("spread_element dictionary_splat hash_splat_argument list_splat splat_argument satisfies_expression")


def terms_of(language: str, text: str) -> Terms:
    return read_parsed(language, text, _read) or Terms()


def _read(folder: str, outline: Outline, parsed: Parsed, source: Source) -> Terms:
    terms = _Reader(folder, outline, parsed).read()
    pending = [*terms.used, *terms.sql] if source.lines else []  # A template's code does not have its lines.
    seen = {NOTHING, *pending}
    for term in pending:
        term.line = source.real(term.line)
        pending += (new := [one for one in dict.fromkeys((term.holder, *term.items)) if one and one not in seen])
        seen.update(new)
    return terms


def _is_string(node: Node) -> bool:
    return anatomy.is_string(node) or node.type in ("nowdoc_body", "text_block")


class _Reader:
    def __init__(self, folder: str, outline: Outline, parsed: Parsed) -> None:
        self._outline, self._root, self._origins = outline, parsed.root, Origins(outline)
        self._is_ruby = folder == "ruby"
        self._ends = sorted(outline.sites)
        self._known: dict[int, Term] = {}
        self._bound: dict[Binding, Term] = {}
        self._fields = {binding for draft in outline.drafts for binding in draft.bindings}
        self._taken: list[Term] = []  # Members that a pattern unpacks.
        self._downs = sorted(self._down_halves())
        self._depth = 0

    def read(self) -> Terms:
        sites = (self._outline.sites[end] for end in self._ends)
        used = [
            self._term(node, scope) for kind, node, _, scope in sites if kind != "type" and self._is_use(kind, node)
        ]
        for binding in self._outline.bindings:
            if binding.steps:
                self._variable(binding, "", 0)
        definitions = tuple(map(self._definition, self._outline.drafts))
        found = dict.fromkeys(one for one in used + self._taken if one.kind in (Kind.CALL, Kind.NAME))
        return Terms(tuple(found), definitions, tuple(self._sql()))

    def _is_use(self, kind: str, node: Node) -> bool:
        is_bare = kind == "bare" and node.end_byte not in self._outline.not_references
        return kind == "call" or is_bare or node.named_child_count > 1

    def _down_halves(self) -> Iterator[tuple[int, int]]:
        """The bytes of `def down`, `exports.down = ...`, `Rollback: ...` and `direction.down { ... }`."""
        for found in _UNDOING.finditer(self._outline.source):
            name = self._root.descendant_for_byte_range(*found.span())
            if name and _DOWN.fullmatch(anatomy.code(name)) and "string" not in name.type and (outer := name.parent):
                if outer.end_byte == name.end_byte and "body" not in outer.type and outer.parent:
                    outer = outer.parent
                if "argument" not in outer.type or outer.type in _PAIRS:
                    yield name.start_byte, outer.end_byte

    def _scope_at(self, node: Node) -> Scope:
        outer = (self._outline.scopes.get(one.id) for one in ancestors(node, self._root))
        index = bisect_left(self._ends, node.start_byte + 1)
        inner = (
            self._outline.sites[self._ends[index]][3]
            if self._ends[index:] and self._ends[index] <= node.end_byte
            else None
        )
        return inner or next(filter(None, outer), self._outline.file)

    def _sql(self) -> Iterator[Term]:
        done = 0
        for found in _IN_SQL.finditer(self._outline.source) if re.search(STATEMENT, text(self._root)) else ():
            node = (
                self._root.descendant_for_byte_range(found.start(), found.end() - 1) if found.start() >= done else None
            )
            if node and (string := next(filter(_is_string, [node, *islice(ancestors(node, self._root), 2)]), None)):
                whole = [string, *takewhile(anatomy.is_concatenation, ancestors(string, self._root))][-1]
                done = whole.end_byte
                yield self._term(whole, self._scope_at(whole))

    def _definition(self, draft: Draft) -> Definition:
        around = [*draft.node.children[:50], *(draft.extent.children[:50] if draft.extent != draft.node else ())]
        around += [one for outer in around if outer.type == "modifiers" for one in parts(outer, 50)]
        marks = (self._mark(one, draft.scope) for one in around if one.type in _MARKS)
        body = min((one.start_byte for one in draft.captures.get("body", ())), default=draft.node.end_byte)
        head = self._outline.source[draft.node.start_byte : min(body, draft.node.start_byte + _LONGEST_HEAD)]
        declared = draft.scope.result or next((one.type for one in draft.bindings if one.type), None)
        given = [one for one in (draft.bindings or draft.scope.returns)[:8] if one.value]
        given = given or [Binding(draft.scope, 0, value=one) for one in _unbound_value(draft)]
        return Definition(
            *("", draft.key, draft.name, draft.kind, line(draft.name_node), draft.extent.end_point[0] + 1),
            *(draft.parent.key if draft.parent else None, frozenset(draft.modifiers), head.decode(errors="replace")),
            tuple(map(_type, draft.scope.bases)),
            tuple(marks),
            _type(declared) if declared else NOTHING,
            tuple(self._value(one) or NOTHING for one in given),
        )

    def _mark(self, node: Node, scope: Scope) -> Term:
        return self._term(node if node.child_by_field_name("name") else [node, *parts(node)][-1], scope)

    def _term(self, node: Node, scope: Scope) -> Term:
        node = anatomy.bare(node)
        if node.id not in self._known:
            spend(1)
            self._known[node.id] = NOTHING  # For a value that holds itself.
            if self._depth < _MOST_DEPTH:
                self._depth += 1
                self._known[node.id] = term = _bounded(self._read(node, scope))
                self._depth -= 1
                if term.kind in (Kind.CALL, Kind.NAME, Kind.TEXT, Kind.PAIR) and term.owner is None:
                    term.owner = scope.owner
                    before = bisect_right(self._downs, (node.start_byte, len(self._outline.source) + 1))
                    term.undoes = any(node.start_byte < end for _, end in self._downs[max(0, before - 20) : before])
        return self._known[node.id]

    def _terms(self, nodes: Iterable[Node], scope: Scope) -> tuple[Term, ...]:
        return tuple(self._term(one, scope) for one in nodes)

    def _read(self, node: Node, scope: Scope) -> Term:
        inner, at = parts(node, _MOST_ITEMS), line(node)
        if _is_string(node) or anatomy.is_concatenation(node):
            return self._text(node, scope)
        if node.type in anatomy.SYMBOLS:
            return Term(Kind.TEXT, text(node).strip(":"), at)
        if node.type in _FUNCTIONS:
            returned = own.returns[:1] if (own := self._outline.scopes.get(node.id)) else []
            return Term(
                Kind.FUNCTION, "", at, items=tuple(filter(None, map(self._value, returned))), block=node.start_byte
            )
        if node.type == "shorthand_property_identifier":
            return Term(Kind.PAIR, text(node), at, self._named(node, scope))
        if node.type in _PAIRS and inner and (len(inner) > 1 or node.type == "pair"):
            key = text(inner[0])[: anatomy.MAX_CODE].strip("\"'`:")
            return Term(Kind.PAIR, key, at, self._term(inner[-1], scope), self._terms(inner[:-1][:1], scope))
        if (node.type in _PASSED or node.type in _PAIRS) and inner:
            return self._term(inner[0], scope)
        if node.type == "composite_literal" and len(inner) > 1:
            return Term(Kind.VARIABLE, "", at, self._term(inner[-1], scope), (_type(inner[0]),))
        if node.type in _RECORDS or node.type in anatomy.LISTS:
            items = self._terms(inner, scope)
            is_record = node.type in anatomy.OBJECTS or any(one.kind is Kind.PAIR for one in items)
            return Term(Kind.RECORD if is_record else Kind.LIST, "", at, items=items)
        if node.type in _SUBSCRIPTS and len(inner) == 2:
            return Term(Kind.ITEM, "", at, self._term(inner[0], scope), self._terms(inner[1:], scope))
        if called := anatomy.member(node) if node.type in _MARKS else anatomy.callee(node):
            return self._call(node, *called, scope)
        if node.type.endswith("_type") and node.type != "qualified_type":
            return _type(node)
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
            for piece in anatomy.string_pieces(one) if _is_string(one) else [one]:
                written = re.sub(r"\\[nrt]", " ", piece).replace("\\", "") if isinstance(piece, str) else "${}"
                pieces.append("\n" * (line(one if isinstance(piece, str) else piece) - at) + written)
                at += pieces[-1].count("\n")
                if not isinstance(piece, str):
                    holes.append(self._term(piece, scope))
                    pieces.append("\n" * (piece.end_point[0] + 1 - at))
                    at += len(pieces[-1])
        return Term(Kind.TEXT, "".join(pieces)[: anatomy.MAX_TEXT], line(node), items=tuple(holes))

    def _call(self, node: Node, holder: Node | None, name: Node, scope: Scope) -> Term:
        listed = anatomy.argument_list(node)
        given = [listed] if listed and _is_string(listed) else parts(listed, _MOST_ITEMS)
        items = tuple(self._argument(one, scope) for one in [*given, *node.children_by_field_name("block")])
        term = Term(Kind.CALL, _last(name), line(name), self._holder(holder, scope), items)
        return self._assigned(node, term, scope) if self._is_ruby and not listed else term

    def _argument(self, node: Node, scope: Scope) -> Term:
        """PHP, Kotlin and C# label an argument within its own node."""
        value, inner = self._term(node, scope), parts(node, 2) if node.type in ("argument", "value_argument") else []
        is_labelled = len(inner) > 1 and _NAME.fullmatch(text(inner[0]))
        return _bounded(Term(Kind.PAIR, text(inner[0]), line(node), value, owner=scope.owner)) if is_labelled else value

    def _holder(self, node: Node | None, scope: Scope) -> Term | None:
        return self._term(node, scope) if node else self._self("self", scope) if self._is_ruby else None

    def _self(self, word: str, scope: Scope) -> Term:
        function = scope.function
        while function and not function.draft and function.parent:
            function = function.parent.function
        is_class = not (function and function.draft) or not function.draft.modifiers.isdisjoint(
            ("static", "classmethod")
        )
        return Term(Kind.CLASS if is_class or word == "static" else Kind.SELF, scope.container or "", 0)

    def _named(self, node: Node, scope: Scope) -> Term | None:
        holder, name = anatomy.member(node)
        if not _NAME.fullmatch(word := _last(name)):
            return None
        if word in _SELF and not holder:
            return self._self(word, scope)
        bound = None if holder else self._origins.binding(node, scope)
        if bound and bound.is_variable and bound not in self._fields:
            return self._variable(bound, word, line(node))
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

    def _variable(self, bound: Binding, word: str, at: int) -> Term:
        typed = bound if bound.type else bound.declared
        declared = (_type(typed.type),) if typed and typed.type and not bound.steps else ()
        function = bound.scope.draft if bound.position is not None and not bound.steps else None
        term = Term(Kind.VARIABLE, word, at, self._value(bound), declared)
        if function and bound.position is not None:
            is_method = bound.scope.parameters[0].name in ("self", "cls") if bound.scope.parameters else False
            term.owner, term.position = function.key, bound.position - is_method
        return _bounded(term)

    def _value(self, bound: Binding) -> Term | None:
        if bound in self._bound:
            return self._bound[bound]
        value = self._term(bound.value, bound.scope) if bound.value else None
        if bound.position is not None and not bound.scope.draft:
            value = self._given(bound)
            value.position, value.block = bound.position, bound.scope.node.start_byte
        if bound.type and bound.steps:
            value = _type(bound.type)
        at = line(bound.value or bound.type or bound.scope.node)
        for operator, *operands in bound.steps if value else ():
            if operator == ex.MEMBER:
                value = Term(Kind.NAME, str(operands[0]), at, value, owner=bound.scope.owner)
                self._taken.append(value)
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


def _last(name: Node) -> str:
    return text(name)[: anatomy.MAX_CODE].rpartition("\\")[2].partition("<")[0]


def _type(node: Node) -> Term:
    return Term(Kind.TYPE, anatomy.code(node), line(node))


def _bounded(term: Term) -> Term:
    """Variables can nest terms without end, and each of their readers recurses."""
    term.depth = 1 + max((one.depth for one in (term.holder, *term.items) if one), default=0)
    if term.depth > _MOST_DEPTH:
        term.holder, term.items, term.depth = None, (), 1
    return term
