"""Syntax rules for Elixir. Each clause of a function is a separate entity."""

import re
from collections.abc import Iterator
from inspect import cleandoc

import tree_sitter_elixir
from tree_sitter import Node

from librarian.languages.facts import Import
from librarian.languages.relatives import earlier_named
from librarian.languages.semantics import words
from librarian.languages.shapes import child
from librarian.languages.syntax import Reading, Syntax, line, parts, reading, text

_CONTAINERS = {"defmodule": "namespace", "defimpl": "namespace", "defprotocol": "interface"}
_TYPES = words("opaque type typep")
_CALLBACKS = words("callback macrocallback")
# The attributes that describe the next definition, and the others that the language gives a meaning.
_DESCRIBING = words("deprecated doc impl spec tag typedoc")
_RESERVED = _DESCRIBING | words(
    """after_compile before_compile behaviour compile derive describetag dialyzer enforce_keys external_resource
    fallback_to_any moduledoc moduletag on_load optional_callbacks vsn"""
)
_QUOTES = re.compile(r'''\A(?:~[sS])?(?:"""|\'\'\'|")|(?:"""|\'\'\'|")\Z''')


def _arguments(call: Node | None) -> list[Node]:
    return next((parts(one) for one in parts(call) if one.type == "arguments"), [])


def _keywords(arguments: list[Node]) -> dict[str, Node]:
    return {
        text(child(pair, "key")).rstrip(": \n"): pair
        for one in arguments[1:]
        for pair in parts(one)
        if pair.type == "pair"
    }


def _imports(node: Node) -> Iterator[Import]:
    for first in _arguments(node)[:1]:
        several = child(first, "right")
        if first.type == "alias":
            renamed = _keywords(_arguments(node)).get("as")
            yield Import(text(first), None, text(child(renamed, "value")) if renamed else None, line(node))
        elif first.type == "dot" and several and several.type == "tuple":
            yield from (
                Import(f"{text(child(first, 'left'))}.{text(one)}", None, None, line(one)) for one in parts(several)
            )


def _head(node: Node | None) -> Node | None:
    """The name in `f(a) when a > 1`, `t :: integer` and `a + b`."""
    while node and node.type == "binary_operator" and text(child(node, "operator")) in ("when", "::"):
        node = child(node, "left")
    name = node and (child(node, "target") or child(node, "operator") or node)
    return None if text(name) == "unquote" or (name and name.child_count) else name


def _attribute(node: Node | None) -> tuple[str, Node | None]:
    call = child(node, "operand") if node and node.type == "unary_operator" else None
    return (text(child(call, "target")), next(iter(_arguments(call)), None)) if call else ("", None)


def _described(node: Node) -> dict[str, Node | None]:
    """The doc among the attributes right above a definition, and the first of them."""
    doc, first = None, node
    for before in earlier_named(node):
        if (found := _attribute(before))[0] not in _DESCRIBING:
            break
        first = before
        if found[0].endswith("doc") and found[1] and found[1].type in ("string", "sigil"):
            doc = found[1]
    return {"doc": doc, "extent": first}


def _definitions(calls: list[Node]) -> Iterator[Reading]:
    for call in calls:
        word, given = text(child(call, "target")), _arguments(call)
        body = next((one for one in parts(call) if one.type == "do_block"), None)
        if not given:
            continue
        if word in _CONTAINERS:
            target = _keywords(given).get("for")
            settings = {"name": f"{text(given[0])}.{text(child(target, 'value'))}"} if target else {}
            yield reading(f"definition.{_CONTAINERS[word]}", call, settings, name=given[0], body=body)
        elif word in ("defstruct", "defexception"):
            yield from _fields(given[0])
        elif word == "test" and body and given[0].type == "string":
            yield reading("definition.function", call, name=given[0], body=body)
        elif word != "test" and (name := _head(given[0])):
            role = "definition.macro" if word.startswith(("defmacro", "defguard")) else "definition.function"
            settings = {"modifiers": "private" if word.endswith("p") else ""}
            inline = given[-1] if "do" in _keywords(given) else None
            yield reading(role, call, settings, name=name, body=body or inline, **_described(call))


def _fields(listed: Node) -> Iterator[Reading]:
    for one in parts(listed):
        if one.type == "keywords":
            yield from _fields(one)
        elif one.type in ("atom", "pair"):
            name = child(one, "key") or one
            yield reading("definition.variable", one, {"name": text(name).strip(": \n")}, name=name)


def _attributes(nodes: list[Node]) -> Iterator[Reading]:
    for node in nodes:
        word, value = _attribute(node)
        if word == "moduledoc" and value and value.type in ("string", "sigil"):
            yield reading("doc", value)
        elif word in _TYPES | _CALLBACKS and (name := _head(value)):
            settings = {"modifiers": "private" if word == "typep" else ""}
            role = "definition.type" if word in _TYPES else "definition.function"
            yield reading(role, node, settings, name=name, **_described(node))
        elif word not in _RESERVED | _TYPES | _CALLBACKS:
            name = child(child(node, "operand") or node, "target")
            yield reading("definition.constant", node, {"name": f"@{word}", "modifiers": "private"}, name=name)


SYNTAX = Syntax(
    grammars=(tree_sitter_elixir.language,),
    imports=_imports,
    readers={"definitions": _definitions, "attributes": _attributes},
    clean_doc=lambda written: cleandoc(_QUOTES.sub("", written)).strip(),
    modifiers=frozenset(),
)
