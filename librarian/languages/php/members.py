"""Reads PHP's definitions and variables, whose types are often only in a doc comment."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from librarian.languages.relatives import of_type
from librarian.languages.shapes import child
from librarian.languages.syntax import Reading, parts, reading, text
from librarian.languages.work import once_per_node

_TAG = re.compile(r"@(var|param|return)[ \t]+((?:[^\s<$]|\$this|<[^\n$]{0,200}>)+)(?:[ \t]+(?:\.\.\.|&)?(\$\w+))?")
_VAGUE_TYPES = ("array", "iterable", "?array", "mixed", "object")
_PARAMETERS = {"variadic_parameter": "parameter.variadic"}
_CLASSES = ("class_declaration", "trait_declaration", "anonymous_class")


def doc_comment(node: Node | None) -> Node | None:
    before = node.prev_sibling if node else None
    return before if before and before.type == "comment" else None


def documented(comment: Node | None, tag: str, variable: str = "") -> str:
    """The type that a tag states. One that names no variable is about whatever follows."""
    tags = _tags(comment) if comment else {}
    keys = [(tag, variable), (tag, None)] if tag == "var" else [(tag, variable)]
    return min((tags[key] for key in keys if key in tags), default=(0, ""))[1]


@once_per_node
def _tags(comment: Node) -> dict[tuple[str, str | None], tuple[int, str]]:
    """The place and type of the first tag for each variable: None where it names none, and "" for any."""
    tags: dict[tuple[str, str | None], tuple[int, str]] = {}
    for one in _TAG.finditer(text(comment)):
        for variable in (one[3], ""):
            tags.setdefault((one[1], variable), (one.start(), one[2]))
    return tags


def _stated(written: Node | None, comment: Node | None, tag: str, variable: str = "") -> bool:
    """Whether the doc comment says more than the code: `Item[]` for `array`."""
    return (not written or text(written) in _VAGUE_TYPES) and bool(documented(comment, tag, variable))


def clause(node: Node, kind: str) -> list[Node]:
    return [name for one in of_type(node, kind) for name in parts(one) if name.type != "use_list"]


def read_types(nodes: list[Node]) -> Iterator[Reading]:
    for node in nodes:
        name, body = child(node, "name"), child(node, "body") or node
        named = [*clause(node, "base_clause"), *clause(node, "class_interface_clause")]
        if node.type == "anonymous_class":
            settings = {"anonymous": "", "name": text(named[0]).rpartition("\\")[2] if named else "class"}
            found = reading("definition.class", node, settings, body=body)
        else:
            found = reading(f"definition.{node.type.partition('_')[0]}", node, name=name, body=body)
        found.captures["extends"] = [*clause(body, "use_declaration"), *named]  # A trait's method beats a parent's.
        yield found


def read_functions(nodes: list[Node]) -> Iterator[Reading]:
    for node in nodes:
        result, comment = child(node, "return_type"), doc_comment(node)
        kind = comment if _stated(result, comment, "return") else result
        yield reading("definition.function", node, name=child(node, "name"), type=kind, body=child(node, "body"))


def _parameter_type(parameter: Node) -> Node | None:
    """The parameter itself stands for what its function's doc comment says of it."""
    written, function = child(parameter, "type"), parameter.parent.parent if parameter.parent else None
    return parameter if _stated(written, doc_comment(function), "param", text(child(parameter, "name"))) else written


def read_parameters(lists: list[Node]) -> Iterator[Reading]:
    for parameter in (one for listed in lists for one in parts(listed)):
        role = _PARAMETERS.get(
            parameter.type, "parameter.optional" if child(parameter, "default_value") else "parameter"
        )
        yield reading(role, parameter, name=child(parameter, "name"), type=_parameter_type(parameter))


def read_fields(nodes: list[Node]) -> Iterator[Reading]:
    declared = {text(child(node, "name")) for node in nodes if node.type != "assignment_expression"}
    for node in nodes:
        name, whole = child(node, "name"), node.parent or node
        if node.type == "property_element":
            written, comment = child(whole, "type"), doc_comment(whole)
            kind = comment if _stated(written, comment, "var") else written
            yield reading("definition.field", whole, name=name, type=kind, value=child(node, "default_value"))
        elif node.type == "property_promotion_parameter":
            yield reading("definition.field", node, name=name, type=_parameter_type(node))
        elif (left := child(node, "left")) and text(child(left, "object")) == "$this":
            name = child(left, "name")
            holder = enclosing_class(node)
            # One that is not declared here is most likely a parent's.
            if f"${text(name)}" in declared or (holder and not clause(holder, "base_clause")):
                yield reading(
                    "definition.field", node, {"name": f"${text(name)}"}, name=name, value=child(node, "right")
                )


def enclosing_class(node: Node | None) -> Node | None:
    while node and node.type not in _CLASSES:
        node = node.parent
    return node


def read_locals(assignments: list[Node]) -> Iterator[Reading]:
    for node in assignments:
        name, comment = child(node, "left"), doc_comment(node.parent)
        kind = comment if documented(comment, "var", text(name)) else None
        yield reading("local", node, name=name, type=kind, value=child(node, "right"))
