"""The results of the built-in functions that pass on paths, handlers and lists of them."""

import posixpath
from dataclasses import replace

from librarian.frameworks.javascript.interpreter import Interpreter
from librarian.frameworks.javascript.values import (
    MAX_ITEMS,
    Call,
    Closure,
    Thing,
    Value,
    either,
    forced,
    is_literal,
    is_record,
    items,
    joined,
    options,
    texts,
)
from librarian.languages.semantics import words

_SAME_AS_ARGUMENT = words("useCallback freeze String encodeURI ref unref toValue reactive")
_CALLS_ARGUMENT = words("useMemo computed forwardRef")
_SAME_LIST = words("filter slice sort reverse flat toSorted")
_SAME_TEXT = words("toString trim replace replaceAll")


def result(program: Interpreter, callee: Thing, call: Call) -> Value:
    """None for any other function."""
    name, holder, first = call.name, call.holder, call.argument(0)

    def run(function: Value, *given: Value, this: Value = None) -> Value:
        return program.call(
            function, call._replace(name="", holder=this, arguments=[*given], written=[""] * len(given))
        )

    if lists := [one for one in options(holder) if isinstance(one, list)]:
        if name in ("forEach", "map", "flatMap"):
            return [run(first, item, str(index)) for index, item in enumerate(_together(lists))]
        return _of_lists(lists, call)
    if isinstance(holder, Thing) and name == "bind":
        return replace(holder, this=first or holder.this) if isinstance(holder, Closure) else holder
    if isinstance(holder, Closure) and name == "call":
        return run(holder, *call.arguments[1:], this=first)
    if name == "then" and isinstance(first, Closure):
        return run(first, holder) or Thing(call.code)
    if strings := [one for one in options(holder) if isinstance(one, str)]:
        return either([_of_text(one, call) for one in strings])
    if name in _CALLS_ARGUMENT and isinstance(first, Closure):
        return run(first)
    if name == "inject" and callee.origin.startswith("@angular"):
        return program.instance(first, call.code)
    return _of_function(callee, call)


def _of_function(callee: Thing, call: Call) -> Value:
    name, first = call.name, call.argument(0)
    if name in _SAME_AS_ARGUMENT or callee.origin in ("Promise.resolve", "Promise.all"):
        return first
    if name == "stringifyUrl" and is_record(first):
        return forced(first.fields.get("url"))
    if callee.origin.startswith("lodash") and name in ("extend", "assign", "merge") and isinstance(first, Thing):
        return _of_object("assign", first, call)
    if callee.origin == "URL" and first is not None:
        return joined([first]) if call.argument(1) is None else _resolved(first, call.argument(1))
    if callee.origin in ("path.join", "path.resolve", "path.posix.join", "url-join", "ufo.joinURL"):
        return joined([piece for one in call.arguments for piece in ("/", one)][1:])
    return _of_object(name, first, call) if callee.origin.startswith("Object.") and isinstance(first, Thing) else None


def _together(lists: list[list[Value]]) -> list[Value]:
    return [item for one in lists for item in one][:MAX_ITEMS]


def _of_lists(lists: list[list[Value]], call: Call) -> Value:
    if call.name in ("push", "unshift"):
        for one in lists:
            one += call.arguments[: max(0, MAX_ITEMS - len(one))]
    if call.name == "join":
        return joined([piece for one in lists[0] for piece in (call.argument(0) or "", one)][1:])
    if call.name == "includes" and all(is_literal(one) for one in (call.argument(0), *_together(lists))):
        return call.argument(0) in lists[0] if len(lists) == 1 and lists[0] else None
    if call.name == "concat":
        return _together([*lists, items(call.arguments)])
    return call.holder if call.name in _SAME_LIST else None


def _of_text(text: str, call: Call) -> Value:
    first, known = call.argument(0), text.partition("${")[0]
    if call.name == "startsWith" and isinstance(first, str) and known and "${" not in first:
        return known.startswith(first) if known == text or not first.startswith(known) else Thing()
    if call.name in ("toUpperCase", "toLowerCase") and known == text:
        return text.upper() if call.name == "toUpperCase" else text.lower()
    if call.name == "concat":
        return joined([text, *call.arguments])
    if call.name.startswith("replace") and isinstance(first, str) and first:
        return joined([text.replace(first, texts(call.argument(1))[0], 1)])
    return text if call.name in _SAME_TEXT else Thing(call.code)


def _resolved(url: Value, base: Value) -> Value:
    """`new URL(url, base)`, where a path from the root keeps only the host of the base."""
    found = []
    for one in texts(url):
        for start in texts(base):
            root = "/".join(start.split("/")[: 3 if "://" in start else 1])
            found.append(one if "://" in one else root + one if one[:1] == "/" else posixpath.join(start, one))
    return either(found)


def _of_object(name: str, first: Thing, call: Call) -> Value:
    if name == "assign":
        for other in (one for one in call.arguments[1:] if isinstance(one, Thing) and one.is_known):
            first.fields |= other.fields
            first.bases = [*first.bases, *other.bases][:MAX_ITEMS]
        return first
    if not first.is_known or name not in ("keys", "values", "entries"):
        return None
    fields = list(first.fields.items())[:MAX_ITEMS]
    return [key if name == "keys" else forced(one) if name == "values" else [key, forced(one)] for key, one in fields]
