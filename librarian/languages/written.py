"""Reads the values in a file: the arguments of calls, constants, results, and the parts of pattern matches."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator

from tree_sitter import Node

from librarian.languages import expressions as ex
from librarian.languages.embedded import Source
from librarian.languages.engine import read_parsed
from librarian.languages.facts import FUNCTION_KINDS, PatternMatch
from librarian.languages.outline import Outline
from librarian.languages.parsing import Parsed
from librarian.languages.patterns import anatomy
from librarian.languages.patterns import values as v
from librarian.languages.patterns.finder import Parts, watch_matches
from librarian.languages.patterns.origins import Origins
from librarian.languages.patterns.values import Value, Written
from librarian.languages.scopes import Binding, Draft, Scope
from librarian.languages.semantics import words
from librarian.languages.syntax import line, parts, text
from librarian.languages.work import spend

_MAX_DEPTH = 40  # Of expressions and variables within each other.
_MAX_ITEMS = 1000  # Of a list or record, which may be a table of options.
_MAX_OPTIONS = 8
_CONDITIONALS = words("ternary_expression conditional_expression conditional")
_RECORDS = anatomy.OBJECTS | words("literal_value array_creation_expression")
_PAIRS = anatomy.PAIRS | words("array_element_initializer")
_SPREADS = words("spread_element dictionary_splat hash_splat_argument list_splat splat_argument variadic_unpacking")
_SUBSCRIPTS = words("subscript subscript_expression index_expression element_reference")
_DECLARATORS = words("variable_declarator const_spec var_spec")
_RETURNS = words("return_statement return_expression arrow_expression_clause")
_FOLLOWED_TYPE = re.compile(r"\b[sS]tring\b|Route\w*Builder")
_NAME = re.compile(r"[$@]{0,2}[^\W\d][\w$]*")
_FORMATTERS = words("Sprintf sprintf format Format")
_PLACEHOLDER = re.compile(r"%(?:\((\w+)\))?[-\d.]*[sdivqr]|(?<!\$)\{(\w*)\}")


def written_values(language: str, text: str) -> Written:
    return read_parsed(language, text, _read) or v.NOTHING_WRITTEN


def _read(folder: str, outline: Outline, parsed: Parsed, source: Source) -> Written:
    reader = _Reader(outline, source.real)
    found: dict[v.MatchKey, dict[str, list[Value]]] = {}

    def keep(match: PatternMatch, node: Node, nodes: Parts) -> None:
        scope = reader.scope_of(node)
        found[source.real(match.line), match.kind, match.name, match.code] = {
            part: [one if isinstance(one, str) else reader.value(one, scope) for one in given]
            for part, given in nodes.items()
        }

    watch_matches(folder, outline, parsed, keep)
    called = (
        reader.value(node, scope) for _, (kind, node, _, scope) in sorted(outline.sites.items()) if kind == "call"
    )
    return Written(
        tuple(one for one in called if isinstance(one, v.Call)),
        {one.key: reader.held_by(one) for one in outline.drafts if one.bindings},
        {one.key: reader.result_of(one) for one in outline.drafts if one.kind in FUNCTION_KINDS},
        found,
    )


class _Reader:
    def __init__(self, outline: Outline, real: Callable[[int], int]) -> None:
        self._real = real  # A template's code does not have the template's lines.
        self._outline, self._origins = outline, Origins(outline)
        self._ends = sorted(outline.sites)
        self._known: dict[int, Value] = {}
        self._depth = 0

    def scope_of(self, node: Node) -> Scope:
        """That of the first name in the node. One with no name needs none."""
        index = bisect_left(self._ends, node.start_byte + 1)
        return self._outline.sites[self._ends[index]][3] if index < len(self._ends) else self._outline.file

    def any_of(self, bindings: list[Binding]) -> Value:
        return _choice([self._bound(one, "") for one in bindings[:_MAX_OPTIONS] if one.value])

    def held_by(self, variable: Draft) -> Value:
        """The outline keeps no value where a type is declared, as for Java's fields and Go's constants."""
        entry = variable.name_node.parent
        if any(one.value for one in variable.bindings) or not entry or entry.type not in _DECLARATORS:
            return self.any_of(variable.bindings)
        has_one = any(one.type == "=" for one in entry.children[:4]) and len(entry.children_by_field_name("name")) == 1
        return self.value(parts(entry)[-1], variable.bindings[0].scope) if has_one else v.Unknown("")

    def result_of(self, function: Draft) -> Value:
        """Nor does it keep what a function with a declared type returns. Only text and routes are looked for."""
        if function.scope.returns or not _FOLLOWED_TYPE.search(text(function.scope.result)[:200]):
            return self.any_of(function.scope.returns)
        pending, found = list(function.captures.get("body", ())), []
        for node in pending:
            spend(1)
            if node.type in _RETURNS or (node.type == "function_body" and text(node.child(0)) == "="):
                found += [self.value(one, self.scope_of(one)) for one in parts(node, 1)]
            elif node.type not in anatomy.FUNCTIONS:
                pending += parts(node)
        return _choice(found[:_MAX_OPTIONS])

    def value(self, node: Node, scope: Scope) -> Value:
        node = anatomy.bare(node)
        if node.id not in self._known:
            spend(1)
            self._known[node.id] = v.Unknown(anatomy.code(node))  # For a value that holds itself.
            if self._depth < _MAX_DEPTH:
                self._depth += 1
                self._known[node.id] = self._value(node, scope) or self._known[node.id]
                self._depth -= 1
        return self._known[node.id]

    def _value(self, node: Node, scope: Scope) -> Value | None:
        inner, operator = parts(node, _MAX_ITEMS), anatomy.operator(node)
        if anatomy.is_string(node):
            pieces = anatomy.string_pieces(node)
            return v.Joined(tuple(one if isinstance(one, str) else self.value(one, scope) for one in pieces))
        if node.type in anatomy.SYMBOLS:
            return text(node).strip(":")
        if node.type in anatomy.FUNCTIONS:
            return v.Unknown("")
        if anatomy.is_concatenation(node):
            return v.Joined(tuple(self.value(one, scope) for one in inner))
        if operator == "%" and len(inner) == 2:
            given = self.value(inner[1], scope)
            items = given.items if isinstance(given, v.Listed) else (given,)
            return _filled(self.value(inner[0], scope), items, given.fields if isinstance(given, v.Record) else {})
        if operator in ("||", "??", "or", "?:"):
            return _choice([self.value(one, scope) for one in inner])
        if node.type in _CONDITIONALS and len(inner) == 3:
            first = anatomy.child(node, "consequence", "body") or inner[0]  # Python's has no fields.
            return _choice([self.value(first, scope), self.value(inner[2], scope)])
        if node.type in ("composite_literal", "satisfies_expression") and inner:
            return self.value(node.child_by_field_name("body") or inner[0], scope)
        if node.type in _RECORDS and (record := self._record(node, inner, scope)):
            return record
        if node.type in _SPREADS and inner:
            return v.Each(self.value(inner[0], scope), anatomy.code(node))
        if node.type in anatomy.LISTS:
            return self._listed(node, inner, scope)
        if node.type in _SUBSCRIPTS and len(inner) == 2 and (key := _literal(self.value(inner[1], scope))):
            return v.Name(key, self.value(inner[0], scope), 0, anatomy.code(node))
        if called := anatomy.callee(node):
            return self._call(node, *called, scope)
        return self._named(node, scope)

    def _listed(self, node: Node, inner: list[Node], scope: Scope) -> Value:
        if node.type == "array_element_initializer" and inner:
            return self.value(inner[-1], scope)
        return v.Listed(tuple(self.value(one, scope) for one in inner), anatomy.code(node))

    def _record(self, node: Node, inner: list[Node], scope: Scope) -> v.Record | None:
        fields: dict[str, Value] = {}
        spread = []
        for entry in inner:
            sides = parts(entry)
            if entry.type in _PAIRS and len(sides) > 1:
                fields[text(sides[0])[: anatomy.MAX_CODE].strip("\"'`:")] = self.value(sides[-1], scope)
            elif entry.type == "shorthand_property_identifier":
                fields[text(entry)] = self.value(entry, scope)
            elif entry.type in _SPREADS and sides:
                spread.append(self.value(sides[0], scope))
        is_record = fields or node.type in anatomy.OBJECTS
        return v.Record(fields, tuple(spread), self._real(line(node)), anatomy.code(node)) if is_record else None

    def _call(self, node: Node, holder: Node | None, name: Node, scope: Scope) -> Value:
        positional, keywords = anatomy.arguments(node)
        call = v.Call(
            text(name)[: anatomy.MAX_CODE],
            self.value(holder, scope) if holder else None,
            tuple(self.value(one, scope) for one in positional),
            {key: self.value(one, scope) for key, one in keywords.items()},
            *(self._real(line(name)), self._real(node.end_point[0] + 1), scope.owner, anatomy.code(node)),
        )
        if call.name not in _FORMATTERS:
            return call
        given = (call.holder, *call.positional) if isinstance(call.holder, v.Joined) else call.positional
        return (_filled(given[0], given[1:], call.keywords) if given else None) or call

    def _named(self, node: Node, scope: Scope) -> Value | None:
        holder, name = anatomy.member(node)
        if not _NAME.fullmatch(word := text(name)[: anatomy.MAX_CODE]):
            return None
        bound = self._origins.binding(node, scope)
        if bound and bound.is_variable and not holder and (bound.value or bound.position is not None):
            return self._bound(bound, word)
        return v.Name(word, self.value(holder, scope) if holder else None, self._real(line(name)), anatomy.code(node))

    def _bound(self, bound: Binding, word: str) -> Value:
        value = self.value(bound.value, bound.scope) if bound.value else None
        if bound.position is not None:
            has_self = any(one.position == 0 for name in ("self", "cls") for one in bound.scope.names.get(name, ()))
            function = bound.scope.draft.key if bound.scope.draft else bound.scope.owner or ""
            value = v.Parameter(function, bound.position - has_self, word, value)
        value = value or v.Unknown(word)
        for operator, *operands in bound.steps:
            if operator in (ex.MEMBER, ex.ITEM):
                value = v.Name(str(operands[0]), value, 0, word)
            elif operator in (ex.ITERATED, ex.ELEMENT):
                value = v.Each(value, word)
            else:
                return v.Unknown(word)
        return value


def _choice(options: list[Value]) -> Value:
    return v.Choice(tuple(options)) if len(options) > 1 else options[0] if options else v.Unknown("")


def _literal(value: Value) -> str | None:
    pieces = value.pieces if isinstance(value, v.Joined) else (value,)
    return "".join(map(str, pieces)) if all(isinstance(one, str) for one in pieces) else None


def _filled(form: Value, positional: tuple[Value, ...], keywords: dict[str, Value]) -> Value | None:
    """A format string, with its placeholders replaced."""
    if not (written := _literal(form)):
        return None
    values = keywords | {str(index): one for index, one in enumerate(positional)}

    def pieces() -> Iterator[Value]:
        position = 0
        for index, found in enumerate(_PLACEHOLDER.finditer(written)):
            yield written[position : found.start()]
            yield values.get(found[1] or found[2] or str(index), found[0])
            position = found.end()
        yield written[position:]

    return v.Joined(tuple(pieces()))
