"""Turns Ruby into the terms of `wiring/scripts.py`."""

from tree_sitter import Node

from librarian.frameworks.wiring import scripts as s
from librarian.languages.parsing import syntax_tree
from librarian.languages.patterns.anatomy import code
from librarian.languages.semantics import words
from librarian.languages.syntax import line, parts, text

TARGET = "=>"  # The option that holds what a first argument points to.
_LITERALS = {"nil": None, "true": True, "false": False}
_STRINGS = words("string bare_string chained_string")
_SYMBOLS = words("simple_symbol hash_key_symbol bare_symbol delimited_symbol")
_ITEMS = words("array hash string_array symbol_array argument_list")
_STEPS = words(
    """program body_statement block_body parenthesized_statements interpolation then else begin if unless elsif case
    when if_modifier unless_modifier conditional module class singleton_class block_argument binary return"""
)
_TESTS = ("condition", "name", "superclass", "pattern", "value")  # The fields that do not give a statement its value.


def ruby_program(language: str, source: str) -> s.Term:
    return _term(syntax_tree(language, source), 0)


def _term(node: Node | None, depth: int) -> s.Term:
    if node is None or depth > s.MAX_NESTING:
        return None
    kind, field, depth = node.type, node.child_by_field_name, depth + 1
    if kind in _LITERALS:
        return _LITERALS[kind]
    if kind in ("string_content", "integer"):
        return text(node)
    if kind in _SYMBOLS and not any(one.type == "interpolation" for one in parts(node)):
        return s.Symbol(text(node).strip(":\"'"))
    if kind in _STRINGS or kind in _SYMBOLS or (kind == "binary" and text(field("operator")) == "+"):
        return s.Text(tuple(_term(one, depth) for one in parts(node)))
    if kind in ("identifier", "constant", "scope_resolution", "instance_variable"):
        return s.Get(code(node).lstrip(":"))
    if kind in ("assignment", "operator_assignment"):
        return s.Set(code(field("left")), _term(field("right"), depth))
    if kind in _ITEMS:
        return _items(parts(node), depth)
    if kind in ("block", "do_block", "lambda"):
        return _function(node, depth)
    if kind in ("method", "singleton_method"):
        return s.Set(f"{text(field('name'))}()", _function(node, depth))
    if kind == "call":
        return _call(node, depth)
    if kind == "element_reference":
        holder, *keys = parts(node)
        return s.Call("[]", _term(holder, depth), _items(keys, depth), None, line(node), line(node), code(node))
    if kind in _STEPS:
        tests = [field(name) for name in _TESTS]
        return s.Steps(tuple(_term(one, depth) for one in parts(node) if one not in tests))
    return s.Unknown(code(node))


def _call(node: Node, depth: int) -> s.Call:
    field = node.child_by_field_name
    given = parts(field("arguments"))
    block = field("block") or (given.pop() if given and given[-1].type == "block_argument" else None)
    last = field("arguments") or field("method") or node  # A route's lines leave out its block.
    name, holder = text(field("method")) or "call", _term(field("receiver"), depth)
    arguments = _items(given, depth)
    key, target = arguments.entries[0] if given and arguments.entries else (None, None)
    if key not in (None, ...) and not isinstance(key, s.Symbol):  # `get "a" => "b#c"`
        arguments = s.Items(((None, key), (TARGET, target), *arguments.entries[1:]))
    place = (line(node), (node if name == "draw" else last).end_point[0] + 1, code(node))
    return s.Call(name, holder, arguments, _term(block, depth), *place)


def _items(nodes: list[Node], depth: int) -> s.Items:
    entries: list[tuple[s.Term, s.Term]] = []
    for node in nodes:
        if node.type == "pair":
            key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
            entries.append((_term(key, depth), _term(value, depth) if value else s.Get(text(key))))
        elif node.type.endswith("splat_argument"):
            entries += [(..., _term(one, depth)) for one in parts(node)]
        else:
            entries.append((None, _term(node, depth)))
    return s.Items(tuple(entries))


def _function(node: Node, depth: int) -> s.Function:
    listed = parts(node.child_by_field_name("parameters"))
    flat = [one for each in listed for one in (parts(each) if each.type == "destructured_parameter" else [each])]
    parameters = [
        (text(one.child_by_field_name("name") or one), _term(one.child_by_field_name("value"), depth)) for one in flat
    ]
    body = node.child_by_field_name("body")
    body = body.child_by_field_name("body") if body and node.type == "lambda" else body
    return s.Function(tuple(parameters), _term(body, depth), line(node), node.end_point[0] + 1)
