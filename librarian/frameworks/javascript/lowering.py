"""Lowers a JavaScript or TypeScript file to forms."""

from collections.abc import Iterator

from tree_sitter import Node

from librarian.frameworks.javascript.forms import NOTHING, UNKNOWN, Form, Function, Member, Parameter, relined
from librarian.languages.embedded import Source
from librarian.languages.engine import collector_paused
from librarian.languages.parsing import syntax_tree
from librarian.languages.patterns.anatomy import child, code, string_pieces
from librarian.languages.semantics import words
from librarian.languages.syntax import line, text
from librarian.languages.typescript.syntax import SYNTAX

_MAX_DEPTH = 150  # A chain of routes nests once for each, and Python's stack must hold it.
_MAX_BYTES = 600_000  # A longer file is a bundle or data.
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_FUNCTIONS = words("arrow_function function_expression generator_function method_definition")
_DECLARED_FUNCTIONS = words("function_declaration generator_function_declaration")
_CLASSES = words("class class_declaration abstract_class_declaration")
_TRANSPARENT = words(
    """parenthesized_expression await_expression as_expression satisfies_expression non_null_expression decorator
    expression_statement else_clause computed_property_name instantiation_expression"""
)
_NAMES = words("identifier shorthand_property_identifier shorthand_property_identifier_pattern type_identifier this")
_TYPES = words("interface_declaration type_alias_declaration ambient_declaration type_arguments type_annotation")
_OPERATORS = {"+": "join", "||": "or", "??": "or", "&&": "and", "===": "equal", "==": "equal", "+=": "join"}


def lower(language: str, written: str) -> Form:
    source = SYNTAX.embedded[language](written) if language in SYNTAX.embedded else Source(written)
    with collector_paused():
        root = syntax_tree(language, source.text) if len(source.text) <= _MAX_BYTES else None
        form: Form = relined(_form(root, 0), source.lines) if source.lines else _form(root, 0)
    return form


def _parts(node: Node | None) -> list[Node]:
    return [one for one in node.named_children if one.type != "comment"] if node else []


def _has(node: Node, *keywords: str) -> bool:
    return any(one.type in keywords for one in node.children)


def _form(node: Node | None, depth: int) -> Form:
    while node and node.type in _TRANSPARENT:
        node = next(iter(_parts(node)), None)
    if node is None or node.type in _TYPES:
        return NOTHING
    if depth > _MAX_DEPTH:
        return ("stopped",)
    kind, depth = node.type, depth + 1
    if kind in _NAMES or kind == "super":
        return ("name", text(node))
    if kind in _CONSTANTS:
        return ("constant", _CONSTANTS[kind])
    if kind in ("number", "property_identifier", "private_property_identifier"):
        return ("constant", text(node))
    if kind in ("string", "template_string"):
        pieces = [("constant", one) if isinstance(one, str) else _form(one, depth) for one in string_pieces(node)]
        return ("join", *pieces) if len(pieces) > 1 else pieces[0]
    if kind in _FUNCTIONS:
        return ("function", _function(node, depth))
    if kind in _DECLARED_FUNCTIONS:
        return ("declare", _form(child(node, "name"), depth), ("function", _function(node, depth)))
    if kind in _CLASSES:
        return _class(node, depth)
    if kind in ("member_expression", "subscript_expression"):
        return ("member", _form(child(node, "object"), depth), _form(child(node, "property", "index"), depth))
    if kind in ("call_expression", "new_expression"):
        callee, listed = child(node, "function", "constructor"), child(node, "arguments")
        given = tuple([_form(one, depth) for one in _parts(listed)]) if listed and listed.type == "arguments" else ()
        if callee and given and (callee.type == "import" or callee.text == b"require"):
            return ("require", given[0])
        place = (callee.end_point[0] + 1 if callee else line(node), node.end_point[0] + 1, code(node))
        return ("call", _form(callee, depth), given, *place)
    return _compound(node, depth) or _statement(node, depth)


def _compound(node: Node, depth: int) -> Form | None:
    def field(name: str) -> Form:
        return _form(node.child_by_field_name(name), depth)

    kind, operator = node.type, text(node.child_by_field_name("operator"))
    if kind in ("object", "object_pattern", "enum_body"):
        return ("object", *[_entry(one, depth) for one in _parts(node)])
    if kind in ("array", "array_pattern"):
        return ("list", *[_form(one, depth) for one in _parts(node)])
    if kind in ("spread_element", "rest_pattern"):
        return ("spread", _form(node.named_child(0), depth))
    if kind in ("assignment_pattern", "object_assignment_pattern"):
        return ("default", field("left"), field("right"))
    if kind == "assignment_expression":
        return ("assign", field("left"), field("right"))
    if kind == "augmented_assignment_expression" and (joining := _OPERATORS.get(operator[:2])):
        return ("assign", left := field("left"), (joining, left, field("right")))
    if kind == "binary_expression" and operator in _OPERATORS:
        return (_OPERATORS[operator], field("left"), field("right"))
    if kind == "binary_expression" and operator in ("!==", "!="):
        return ("not", ("equal", field("left"), field("right")))
    if kind == "unary_expression" and operator == "!":
        return ("not", field("argument"))
    if kind in ("ternary_expression", "if_statement"):
        return ("if", field("condition"), field("consequence"), field("alternative"))
    return None


def _statement(node: Node, depth: int) -> Form:
    def field(name: str) -> Form:
        return _form(node.child_by_field_name(name), depth)

    kind = node.type
    if kind in ("program", "statement_block"):
        inner = [each for one in _parts(node) for each in _statements(one, depth)]
        return ("block", *sorted(inner, key=lambda one: not _is_hoisted(one)))
    if kind in ("lexical_declaration", "variable_declaration"):
        return ("effects", "", *_statements(node, depth))
    if kind == "enum_declaration":
        return ("declare", field("name"), field("body"))
    if kind in ("return_statement", "throw_statement"):
        return (kind.partition("_")[0], _form(next(iter(_parts(node)), None), depth))
    if kind == "for_in_statement":
        return ("each", field("left"), field("right") if _has(node, "of") else UNKNOWN, field("body"))
    if kind == "switch_statement":
        return ("effects", "", *_cases(field("value"), _parts(child(node, "body")), depth))
    inner = [form for one in _parts(node) if (form := _form(one, depth))[0] not in ("name", "constant")]
    effects = [each for one in inner for each in (one[2:] if one[0] == "effects" else [one])]
    form = ("effects", "" if kind.startswith("jsx") or kind.endswith("statement") else code(node), *effects)
    may_not_run = kind in ("catch_clause", "for_statement", "while_statement", "try_statement")
    return ("if", UNKNOWN, form, NOTHING) if may_not_run else form


def _is_hoisted(form: Form) -> bool:
    return bool(form[0] == "import" or (form[0] == "declare" and form[2][0] == "function"))


def _cases(subject: Form, cases: list[Node], depth: int) -> Iterator[Form]:
    tests: list[Form] = []
    for case in cases:
        label, body = child(case, "value"), case.children_by_field_name("body")
        tests.append(("equal", subject, _form(label, depth)) if label else UNKNOWN)
        if body:
            yield ("if", ("or", *tests), ("block", *[_form(one, depth) for one in body]), NOTHING)
            tests = []


def _statements(node: Node, depth: int) -> Iterator[Form]:
    source = child(node, "source")
    module = text(source)[1:-1]
    if node.type in ("lexical_declaration", "variable_declaration"):
        for one in _parts(node):
            value = child(one, "value")
            yield ("declare", _form(child(one, "name"), depth), _form(value, depth) if value else _unset(one, depth))
    elif node.type == "import_statement":
        yield from _imports(node, module)
    elif node.type != "export_statement":
        yield _form(node, depth)
    elif declaration := child(node, "declaration"):
        for form in _statements(declaration, depth):
            yield form
            for name in _bound(form[1]) if form[0] == "declare" else ():
                yield ("export", "default" if _has(node, "default") else name, ("name", name))
    elif _has(node, "default", "="):
        value_form = _form(_parts(node)[-1], depth)
        whole = ("member", ("name", "module"), ("constant", "exports"))
        yield ("export", "default", value_form) if _has(node, "default") else ("assign", whole, value_form)
    elif _has(node, "*", "namespace_export"):
        alias = next((text(one.named_child(0)) for one in _parts(node) if one.type == "namespace_export"), "*")
        yield ("export", alias, ("imported", module, "*"))
    else:
        for one in (each for clause in _parts(node) if clause.type == "export_clause" for each in _parts(clause)):
            name = text(child(one, "name"))
            yield (
                "export",
                text(child(one, "alias")) or name,
                ("imported", module, name) if source else ("name", name),
            )


def _imports(node: Node, module: str) -> Iterator[Form]:
    for clause in _parts(node):
        if clause.type == "import_require_clause":
            yield ("import", text(clause.named_child(0)), text(child(clause, "source"))[1:-1], "default")
        for one in _parts(clause) if clause.type == "import_clause" else ():
            if one.type == "identifier":
                yield ("import", text(one), module, "default")
            elif one.type == "namespace_import":
                yield ("import", text(one.named_child(0)), module, "*")
            else:
                yield from (
                    ("import", text(child(x, "alias", "name")), module, text(child(x, "name"))) for x in _parts(one)
                )


def _bound(pattern: Form) -> list[str]:
    inner = [one[1] for one in pattern[1:]] if pattern[0] == "object" else [pattern]
    return [one[1] for one in inner if one[0] == "name"]


def _entry(node: Node, depth: int) -> tuple[Form | None, Form]:
    """A key and its value. What is spread has no key."""
    if node.type in ("spread_element", "rest_pattern"):
        return None, _form(node.named_child(0), depth)
    if key := child(node, "key", "name"):
        return _form(key, depth), _form(child(node, "value") or node, depth)
    return ("constant", text(child(node, "left") or node)[:200]), _form(node, depth)


def _decorators(node: Node | None, depth: int) -> tuple[Form, ...]:
    return tuple(_form(one, depth) for one in node.children_by_field_name("decorator")) if node else ()


def _type(declaration: Node, depth: int) -> Form | None:
    node = next(iter(_parts(child(declaration, "type"))), None)
    node = child(node, "name") if node and node.type == "generic_type" else node
    if node and node.type == "nested_type_identifier":
        return ("member", _form(child(node, "module"), depth), ("constant", text(child(node, "name"))))
    return ("name", text(node)) if node and node.type == "type_identifier" else None


def _unset(declaration: Node, depth: int) -> Form:
    """A variable with no value yet is known by its type, as other code will set it."""
    return ("typed", _type(declaration, depth), text(child(declaration, "name")))


def _function(node: Node, depth: int) -> Function:
    parameters = []
    for one in _parts(child(node, "parameters")) or filter(None, [child(node, "parameter")]):
        pattern, default = _form(child(one, "pattern") or one, depth), child(one, "value")
        pattern = ("default", pattern, _form(default, depth)) if default else pattern
        is_field = _has(one, "accessibility_modifier", "readonly")
        if pattern != ("name", "this"):
            parameters.append(Parameter(pattern, _type(one, depth), _decorators(one, depth), is_field))
    body = _form(child(node, "body"), depth)
    body = body if body[0] == "block" else ("return", body)
    return Function(tuple(parameters), body, line(node), node.end_point[0] + 1, node.type == "arrow_function")


def _class(node: Node, depth: int) -> Form:
    members, pending = [], []
    for one in _parts(child(node, "body")):
        if one.type == "decorator":
            pending.append(_form(one, depth))
        elif one.type in ("method_definition", "public_field_definition"):
            value = one if one.type == "method_definition" else child(one, "value")
            kind = "getter" if _has(one, "get") else "method" if value is one else "field"
            form, decorators = (
                _form(value, depth) if value else _unset(one, depth),
                (*pending, *_decorators(one, depth)),
            )
            members.append(
                Member(text(child(one, "name")), form, decorators, "static" if _has(one, "static") else kind)
            )
            pending = []
    clauses = [each for one in _parts(node) if one.type == "class_heritage" for each in _parts(one)]
    base = next((_form(child(one, "value"), depth) for one in clauses if one.type == "extends_clause"), NOTHING)
    name = text(child(node, "name"))
    decorators = (*_decorators(node.parent, depth), *_decorators(node, depth))
    form = ("class", name, base, tuple(members), decorators, line(child(node, "name") or node))
    return form if node.type == "class" else ("declare", ("name", name), form)
