"""Reads the declarations of C and C++, whose names lie inside declarators."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from librarian.languages.relatives import of_type
from librarian.languages.shapes import child
from librarian.languages.syntax import Reading, parts, reading, text

_LAYERS = frozenset(
    f"{kind}_declarator"
    for kind in ("array", "attributed", "function", "init", "parenthesized", "pointer", "reference", "variadic")
)
_BRACKETS = ("parenthesized_declarator", "attributed_declarator", "init_declarator")
_TEMPLATES = ("template_function", "template_method", "template_type")
_KINDS = {"class_specifier": "class", "enum_specifier": "enum"}
_PARAMETERS = {
    "parameter_declaration": "parameter",
    "identifier": "parameter",
    "optional_parameter_declaration": "parameter.optional",
    "variadic_parameter_declaration": "parameter.variadic",
    "variadic_parameter": "parameter.variadic",
    "...": "parameter.variadic",
}
_IN_FUNCTION = ("compound_statement", "for_statement", "case_statement", "labeled_statement", "condition_clause")
_GUARD = re.compile(r"_H(?:PP|XX|H)?(?:_|$)|INCLUDED", re.IGNORECASE)


class Declared(NamedTuple):
    name: Node | None
    layers: list[Node]  # The declarators around the name, outermost first, without brackets.
    receiver: Node | None = None  # The `B` of `A::B::name`.

    @property
    def function(self) -> Node | None:
        """The declarator with the parameters, unless this is a variable, such as a pointer to a function."""
        last = self.layers[-1] if self.layers else None
        return last if last and last.type.endswith("function_declarator") else None


def declared(node: Node | None) -> Declared:
    layers, receiver = [], None
    while node and node.type in _LAYERS:
        if node.type not in _BRACKETS:
            layers.append(node)
        node = child(node, "declarator") or child(node, 0 if node.type == "attributed_declarator" else -1)
    while node and node.type == "qualified_identifier":
        receiver, node = child(node, "scope"), child(node, "name")
    if node and node.type == "operator_cast":
        layers += filter(None, [child(node, "declarator")])
    elif node and node.type in _TEMPLATES:
        node = child(node, "name")
    is_name = node and not node.type.endswith("_declarator") and not node.is_missing and not node.is_error
    return Declared(node if is_name else None, layers, receiver)


class _Places:
    """What a declaration's position says about it."""

    def __init__(self) -> None:
        self._access: dict[int, dict[int, str]] = {}

    def of(self, node: Node) -> tuple[Node, Node | None, list[str]]:
        """The node with its template headers, the class that it is a member of, and the modifiers that follow."""
        whole, outer = node, node.parent
        while outer and outer.type == "template_declaration":
            whole, outer = outer, outer.parent
        member = whole
        if outer and outer.type == "field_declaration":
            member, outer = outer, outer.parent
        holder = outer.parent if outer else None
        if outer and holder and outer.type == "field_declaration_list":
            if outer.id not in self._access:
                self._access[outer.id] = dict(_access(outer, "private" if holder.type == "class_specifier" else ""))
            return whole, holder, [self._access[outer.id].get(member.id, "")]
        is_hidden = holder and holder.type == "namespace_definition" and not child(holder, "name")
        return whole, None, ["private"] if is_hidden or "static" in _specifiers(node) else []


def _access(body: Node, current: str) -> Iterator[tuple[int, str]]:
    for member in body.named_children:
        if member.type == "access_specifier":
            current = text(member)
        yield member.id, current


def _specifiers(node: Node) -> set[str]:
    return {text(one) for one in of_type(node, "storage_class_specifier", "type_qualifier")}


def read_declarations(nodes: list[Node]) -> Iterator[Reading]:
    places = _Places()
    found = [(node, one, declared(one)) for node in nodes for one in node.children_by_field_name("declarator")]
    bodies = {text(what.name) for node, _, what in found if node.type == "function_definition" and not what.receiver}
    for node, declarator, what in found:
        outer = node.parent.type if node.parent else ""
        if not what.name:
            continue
        if node.type == "type_definition":
            yield from _alias(node, declarator, what)
        elif node.type == "function_definition":
            yield from _function(node, declarator, what, places)
        elif outer in _IN_FUNCTION or outer == "init_statement":
            yield from _local(node, declarator, what)
        elif outer == "function_definition":  # The parameters of a function in the style before C89.
            yield reading("local", declarator, name=what.name, type=child(node, "type"))
        elif not what.function:
            yield from _variable(node, declarator, what, places)
        elif _is_announcement(node, outer, text(what.name) in bodies):
            yield reading("ignore", what.name)
            yield from _ignored_parameters(what)
        else:
            yield from _function(node, declarator, what, places)


def _is_announcement(node: Node, outer: str, has_body_here: bool) -> bool:
    """A forward declaration, a friend, or a macro that is used like a statement: none is worth an entity."""
    if outer in ("translation_unit", "declaration_list"):
        return has_body_here or not child(node, "type")
    return outer == "friend_declaration"


def _parameters(function: Node | None) -> Iterator[tuple[str, Node, Declared]]:
    listed = child(function, "parameters") if function else None
    for one in listed.children if listed else ():
        if one.type in _PARAMETERS and text(one) != "void":
            yield _PARAMETERS[one.type], one, declared(one if one.type == "identifier" else child(one, "declarator"))


def _ignored_parameters(what: Declared) -> Iterator[Reading]:
    for layer in what.layers:
        yield from (reading("ignore", one.name) for _, _, one in _parameters(layer) if one.name)


def read_parameters(functions: list[Node]) -> Iterator[Reading]:
    for function in functions:
        for role, node, what in _parameters(function):
            yield reading(role, node, name=what.name, type=node if child(node, "type") else None)
            yield from _ignored_parameters(what)


def _function(node: Node, declarator: Node, what: Declared, places: _Places) -> Iterator[Reading]:
    whole, holder, modifiers = places.of(node)
    result, body, name = child(node, "type"), child(node, "body"), text(what.name)
    owner = what.receiver or (declared(child(holder, "name")).name if holder else None)
    is_constructor = not result and name == text(owner).partition("<")[0]
    # In `END_TEST` then `TEST(name) {`, what looks like a result is the macro that closes the function before.
    is_macro = (
        name.isupper() and not is_constructor and (not result or (text(result).isupper() and not _is_typed(what)))
    )
    if not what.function or is_macro:
        yield from _made_by_macro(node, what, modifiers) if body else ()
        return
    if of_type(node, "delete_method_clause"):
        return
    if node.type != "function_definition" and not child(node, "default_value"):
        modifiers.append("prototype")
    for part in parts(what.function):
        if part.type == "virtual_specifier":
            modifiers.append("virtual")
        elif part.type == "trailing_return_type":
            result = child(part, 0)
    settings = {"modifiers": " ".join(modifiers)}
    if name.startswith("operator"):
        settings["name"] = re.sub(r"\s+(?=\W)|(?<=[\w*&])(?<!operator)\s*\(.*", "", " ".join(name.split()))
    yield reading(
        "definition.constructor" if is_constructor else "definition.function",
        whole if declarator == child(node, "declarator") else declarator,
        settings,
        name=what.name,
        type=_typed(result, what),
        body=body,
        receiver=what.receiver,
    )
    yield from read_parameters([what.function])


def _is_typed(what: Declared) -> bool:
    return all(one.name and child(node, "type") for _, node, one in _parameters(what.function))


def _made_by_macro(node: Node, what: Declared, modifiers: list[str]) -> Iterator[Reading]:
    """`TEST(Suite, Name) {...}` is a method of its first argument. Any other is named by all that is written."""
    body, given = child(node, "body"), [one for _, one, _ in _parameters(what.function)]
    if len(given) == 2 and all(text(one).isidentifier() for one in given):
        names = [child(one, "type") or one for one in given]
        yield reading("definition.function", node, name=names[1], receiver=names[0], body=body)
    else:
        written = ("" if what.function else text(child(node, "type"))) + text(child(node, "declarator"))
        settings = {"name": " ".join(written.split())[:100], "modifiers": " ".join(modifiers)}
        yield reading("definition.function", node, settings, name=what.name, body=body)


def _variable(node: Node, declarator: Node, what: Declared, places: _Places) -> Iterator[Reading]:
    yield from _ignored_parameters(what)
    specifiers, kind = _specifiers(node), child(node, "type")
    if what.receiver or ("extern" in specifiers and declarator.type != "init_declarator"):
        return  # The variable is defined elsewhere, and this is a reference to it.
    whole, holder, modifiers = places.of(node)
    is_fixed = "constexpr" in specifiers or ("const" in specifiers and (not holder or "static" in specifiers))
    is_constant = is_fixed and all(layer.type != "pointer_declarator" for layer in what.layers)
    yield reading(
        f"definition.{'constant' if is_constant else 'field' if holder else 'variable'}",
        declarator if kind and child(kind, "body") else whole,
        {"modifiers": " ".join(modifiers)},
        name=what.name,
        type=_typed(kind, what),
        extent=whole,
    )


def _typed(kind: Node | None, what: Declared) -> Node | None:
    """The node that gives a variable's type: the declarator where it makes an array or a pointer."""
    outermost = what.layers[0] if what.layers else None
    is_outermost = outermost and outermost.type in ("array_declarator", "pointer_declarator")
    return outermost if kind and is_outermost else kind


def specifier(declarator: Node) -> Node | None:
    """The type at the start of a declarator's declaration."""
    node: Node | None = declarator
    while node and node.type in _LAYERS:
        node = node.parent
    return child(node, "type") if node else None


def _local(node: Node, declarator: Node, what: Declared) -> Iterator[Reading]:
    kind = child(node, "type")
    yield from _ignored_parameters(what)
    # In C++ `Lock held(mutex);` looks like a prototype, and is far more often an object.
    is_object = kind and kind.type != "primitive_type" and len(what.layers) == 1
    if "extern" in _specifiers(node) or (what.function and not is_object):
        return
    value = child(declarator, "value") or child(node, "value")
    yield reading("local", declarator, name=what.name, type=_typed(kind, what), value=value)


def _alias(node: Node, declarator: Node, what: Declared) -> Iterator[Reading]:
    yield from _ignored_parameters(what)
    kind = child(node, "type")
    if kind and kind.type.endswith("_specifier") and (child(kind, "body") or child(kind, "name")):
        tag = child(kind, "name") or declared(child(node, "declarator")).name
        if text(tag) == text(what.name):
            return  # One name, one entity: `read_types` gives it.
    is_function = any(layer.type == "function_declarator" for layer in what.layers)
    whole = declarator if (kind and child(kind, "body")) or declarator != child(node, "declarator") else node
    yield reading(
        "definition.type", whole, name=what.name, type=None if is_function else _typed(kind, what), extent=node
    )


def read_types(nodes: list[Node]) -> Iterator[Reading]:
    places = _Places()
    for node in nodes:
        outer = node.parent or node
        whole, _, modifiers = places.of(node)
        what = declared(child(node, "name"))
        if outer.type == "type_definition":
            alias = declared(child(outer, "declarator"))
            what = what if what.name else alias
            yield from [reading("ignore", alias.name)] if alias.name else ()
        settings = {"modifiers": " ".join(modifiers)}
        if node.type == "enum_specifier" and not any(one.type in ("class", "struct") for one in node.children):
            settings["unscoped"] = ""
        if what.name:
            yield reading(
                f"definition.{_KINDS.get(node.type, 'struct')}",
                whole,
                settings,
                name=what.name,
                body=child(node, "body"),
                receiver=what.receiver,
                extent=outer if outer.type in ("type_definition", "declaration", "field_declaration") else None,
            )


def read_defines(nodes: list[Node]) -> Iterator[Reading]:
    """Macros without parameters, other than a header's guard."""
    for index, node in enumerate(nodes):
        name, value = child(node, "name"), child(node, "value")
        if index == 0 and name and text(value).strip() in ("", "1") and _GUARD.search(text(name)):
            yield reading("ignore", name)
        elif node.parent and node.parent.type not in ("translation_unit", "declaration_list"):
            yield reading("definition.constant", node, {"global": "", "modifiers": "macro"}, name=name)
        else:
            yield reading("definition.constant", node, {"modifiers": "macro"}, name=name)
            yield from [reading("unparsed", value)] if value else ()
