"""The operations of OpenAPI documents, protobuf services and GraphQL schemas."""

import json
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from librarian.sources.declared.record import Declared
from librarian.sources.documents import Lines, from_json, from_yaml, several, string, table

_OPENAPI = re.compile(r"""^(?:[ \t]*\{?[ \t]*"|['"]?)(?:openapi|swagger)['"]?[ \t]*:[ \t]*['"]?[23]\.""", re.M)
_METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
_JSON_TOKEN = re.compile(r'("(?>(?:[^"\\\n]|\\.)*)"?)(\s*+:)?|//.*|/\*[\s\S]*?(?:\*/|\Z)|[{}]')
_PROTO_NOISE = re.compile(r'"(?>(?:[^"\\\n]|\\.)*)"?|//.*|/\*[\s\S]*?(?:\*/|\Z)')
_PROTO = re.compile(r"\bservice\s+(\w+)|\brpc\s+(\w+)\s*\(([^()]*)\)\s*returns\s*\(([^()]*)\)")
_GRAPHQL_NOISE = re.compile(r'"""[\s\S]*?(?:"""|\Z)|"(?>(?:[^"\\\n]|\\.)*)"?|#.*')
_GRAPHQL_ROOT = re.compile(r"\btype\s+(Query|Mutation|Subscription)\b[^{}]{0,200}\{([^{}]*)")


def blanked(noise: re.Pattern[str], text: str) -> str:
    """Without what matches, and with the same lines."""
    return noise.sub(lambda found: " " + "\n" * found[0].count("\n"), text)


def openapi(text: str) -> Iterator[Declared]:
    if not (("openapi" in text or "swagger" in text) and _OPENAPI.search(text)):
        return
    is_json = text.lstrip().startswith("{")
    document, offsets = (from_json(text), _operation_offsets(text)) if is_json else (from_yaml(text), {})
    server = next((string(one, "url") for one in several(document, "servers")), "")
    base = string(document, "basePath") or urlsplit(re.sub(r"[\[\]]", "", server)).path
    lines = Lines(text)
    for path, item in table(document, "paths").items():
        for method in (key for key in (item if isinstance(item, dict) else ()) if key in _METHODS):
            line = lines.at(offsets[path, method]) if (path, method) in offsets else getattr(method, "line", 0)
            line = line or lines.of("paths", path, method)
            parts = {"relative": [path], "id": [string(item, method, "operationId")]}
            yield Declared(line, "operation", "openapi", method.upper(), base.rstrip("/") + path, parts)


def _operation_offsets(text: str) -> dict[tuple[str, str], int]:
    """Where each method of each path is in valid JSON. Only nesting tells, as paths share their words."""
    found, key, around = {}, "", list[str]()
    for token in _JSON_TOKEN.finditer(text):
        if token[0] == "{":
            around.append(key)
        elif token[0] == "}":
            del around[-1:]
        elif token[2]:
            key = token[1]
            if len(around) == 3 and around[1] == '"paths"':
                found[json.loads(around[2]), json.loads(key)] = token.start()
    return found


def protobuf(text: str) -> Iterator[Declared]:
    text, service = blanked(_PROTO_NOISE, text), ""
    lines = Lines(text)
    for found in _PROTO.finditer(text):
        service = found[1] or service
        if found[2]:
            parts = {"signature": [" ".join(f"{found[3]} -> {found[4]}".split())]}
            yield Declared(lines.at(found.start()), "operation", "protobuf", service, found[2], parts)


def graphql(text: str) -> Iterator[Declared]:
    # Arguments hold colons and braces of their own. Two passes take out a directive's within them.
    arguments = re.compile(r"\([^()]*\)")
    text = blanked(arguments, blanked(arguments, blanked(_GRAPHQL_NOISE, text)))
    lines = Lines(text)
    for root in _GRAPHQL_ROOT.finditer(text):
        for field in re.finditer(r"\b(\w++)\s*+:\s*([\w\[\]!]+)", root[2]):
            line = lines.at(root.start(2) + field.start())
            yield Declared(line, "operation", "graphql", root[1], field[1], {"signature": [f"-> {field[2]}"]})
