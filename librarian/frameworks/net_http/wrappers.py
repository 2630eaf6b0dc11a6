"""Takes the middleware off a Go handler, to find the function or the router inside."""

import re
from dataclasses import replace
from typing import NamedTuple

from librarian.frameworks.net_http.interpreter import Interpreter, holds_router
from librarian.frameworks.net_http.objects import (
    Applied,
    Function,
    Object,
    Router,
    Struct,
    Unknown,
    code_of,
    flat,
    text_of,
)
from librarian.frameworks.wiring.branches import within
from librarian.frameworks.wiring.guards import IN_DOUBT, INLINE
from librarian.frameworks.wiring.layer import Layer
from librarian.languages.syntax import text

_MAX_DEPTH = 30
_MAX_LAYERS = 100
_LONGEST_NAME = 60
_SERVES = re.compile(r"ResponseWriter|http\.Request|(?<!context)\.Context\b|\.Ctx\b")
_MAKES_HANDLER = re.compile(r"\) \(?(?:\*?[\w.]*Handler(?:Func)?|func\([^()]*(?:ResponseWriter|Context|Ctx).*)$")
_TAKES_HANDLER = re.compile(r"[(,] ?\w+ [\w.]*(?:Handler(?:Func)?|Handle)[,)]")
_CHAINS = ("Then", "ThenFunc", "Append", "Extend", "Handler", "HandlerFunc", "New", "Chain")


class Unwrapped(NamedTuple):
    middleware: list[Object]
    end: Object  # A router, a function, or whatever could not be looked into.
    stripped: str = ""


class Wrappers:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter, self._program = interpreter, interpreter.program

    def unwrap(self, value: Object) -> Unwrapped:
        middleware: list[Object] = []
        stripped, maker = "", None
        for _ in range(_MAX_DEPTH):
            inner: Object | None = None
            if isinstance(value, Applied) and value.name == "StripPrefix" and len(value.arguments) == 2:
                stripped, inner = stripped + text_of(value.arguments[0]), value.arguments[1]
            elif isinstance(value, Applied) and (inner := self._wrapped(value)):
                others = [one for one in flat(value.arguments) if one is not inner and _is_middleware(one)]
                middleware += [_with_options(value, inner), *others]
            elif isinstance(value, Applied) and isinstance(value.holder, Function):
                maker, inner = maker or value.holder, self._interpreter.forced(value)
            elif isinstance(value, Struct):
                inner = self._served(value, middleware)
            elif isinstance(value, Function) and value.node and (inner := self._delegate(value)):
                middleware.append(value)
            if inner is None:
                break
            value = inner
        is_known = isinstance(value, Router) or (isinstance(value, Function) and value.entity)
        return Unwrapped(middleware, maker if maker and not is_known else value, stripped)

    def _wrapped(self, call: Applied) -> Object | None:
        given = [one for one in call.arguments if isinstance(one, Unknown | Router)]
        routers = [one for one in given if holds_router(one) and not isinstance(one, Struct)]
        if found := routers or [one for one in given if self._is_handler(one, 0)]:
            return found[0]
        takes_one = call.name in ("Then", "ThenFunc") or _TAKES_HANDLER.search(_signature(call.holder))
        return given[-1] if given and takes_one else None

    def _is_handler(self, value: Object, depth: int) -> bool:
        if isinstance(value, Function):
            return bool(_SERVES.search(_signature(value))) and not _TAKES_HANDLER.search(_signature(value))
        if isinstance(value, Struct):
            return bool(self._program.server_of(value.entity)) or "Handler" in value.fields
        if not isinstance(value, Applied) or depth > 4:
            return False
        makes_one = _MAKES_HANDLER.search(_signature(value.holder))
        return bool(makes_one) or any(self._is_handler(one, depth + 1) for one in value.arguments[:4])

    def _served(self, struct: Struct, middleware: list[Object]) -> Object | None:
        """A struct serves by its `ServeHTTP`, perhaps passing requests on, or by a handler that it embeds."""
        method = self._program.server_of(struct.entity)
        own = Function(struct.code, struct.place, method) if method else None
        fields = [one for one in struct.fields.values() if not isinstance(one, Struct) and holds_router(one)]
        inner = struct.fields.get("Handler") or struct.fields.get("next") or next(iter(fields), None)
        middleware += [own] if own and inner else []
        return inner or own

    def _delegate(self, closure: Function) -> Object | None:
        """The handler or router of the function around it, to which a closure hands its request."""
        variables = closure.frame.variables if closure.frame else {}
        for node in within(closure.node) if closure.node else ():
            if node.type == "call_expression":
                name, _, method = text(node.child_by_field_name("function"))[:200].partition(".")
                held = variables.get(name)
                if (
                    held
                    and held is not closure
                    and (method == "ServeHTTP" or (not method and self._is_handler(held, 0)))
                ):
                    return held
        return None

    def layers(self, values: list[Object]) -> list[Layer]:
        found: list[Layer] = []
        pending = values[::-1]
        for _ in range(_MAX_LAYERS):
            value = pending.pop() if pending else None
            if isinstance(value, list):
                pending += value[::-1]
            elif isinstance(value, Unknown):
                inner = _chained(value)
                pending += inner[::-1]
                if value.entity or not inner:
                    name = (_short(value.code) or INLINE) + IN_DOUBT * _skips_some(value)
                    found.append(Layer(value.place, name, self._code_of(value)))
        return found

    def _code_of(self, value: Unknown) -> str:
        if isinstance(value, Applied) and value.entity and value.entity.name.startswith(("New", "new")):
            made = self._interpreter.forced(value)
            value = made if isinstance(made, Struct) and made.entity else value
        function = value.holder if isinstance(value, Applied) else value
        found = self._interpreter.implementations(function) if isinstance(function, Function) else []
        entity = found[0] if len(found) == 1 else value.entity
        return entity.id if entity else ""


def _with_options(call: Applied, handler: Object) -> Object:
    """The wrapper, named with the constants that it is given, since they may let anyone in."""
    given = (one for one in call.arguments if one is not handler)
    options = [str(one).lower() if isinstance(one, bool) else code_of(one) for one in given if _is_constant(one)]
    if not options or not isinstance(call.holder, Unknown):
        return call.holder or ""
    return replace(call.holder, code=f"{call.holder.code}({', '.join(options)})")


def _is_constant(value: Object) -> bool:
    return isinstance(value, bool) or (
        isinstance(value, Unknown) and bool(value.entity and value.entity.kind != "field") and type(value) is Unknown
    )


def _skips_some(middleware: Unknown) -> bool:
    """Echo's and Fiber's middleware take a function that says which requests to pass over."""
    given = middleware.arguments if isinstance(middleware, Applied) else []
    return any(isinstance(one, Struct) and one.fields.keys() & {"Skipper", "Filter", "Next"} for one in given)


def _short(code: str) -> str:
    return code if len(code) <= _LONGEST_NAME or "(" not in code else code.partition("(")[0] + "(…)"


def _chained(value: Unknown) -> list[Object]:
    """The middleware in `alice.New(a).Append(b).Then` or `chain(a, b)`."""
    call = value if isinstance(value, Applied) else None
    callee = call.holder if call else value
    is_link = isinstance(callee, Unknown) and callee.code.rpartition(".")[2].strip() in _CHAINS
    earlier = callee.holder if is_link and isinstance(callee, Unknown) else None
    given = [one for one in flat(call.arguments) if is_link or _is_middleware(one)] if call else []
    return [
        *([earlier] if isinstance(earlier, Applied) else []),
        *(one for one in given if not isinstance(one, Struct | str)),
    ]


def _is_middleware(value: Object) -> bool:
    signature = _signature(value.holder if isinstance(value, Applied) else value)
    return bool(_TAKES_HANDLER.search(signature) or re.search(r"Middleware|func\([\w .]*Handler", signature))


def _signature(value: Object | None) -> str:
    if isinstance(value, Function) and value.node:
        return text(value.node)[:400].partition(" {")[0]
    # Without the receiver, which is often a `*Handler`.
    return (
        re.sub(r"^func \([^()]*\)", "", value.entity.signature) if isinstance(value, Function) and value.entity else ""
    )
