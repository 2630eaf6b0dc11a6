"""Recognises a call that sends an HTTP request, and reads its method and URL."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from librarian.frameworks.javascript.program import Program
from librarian.frameworks.javascript.values import (
    OPEN,
    Call,
    Thing,
    Value,
    chain,
    either,
    is_record,
    items,
    options,
    texts,
)
from librarian.frameworks.wiring.methods import ANY
from librarian.languages.semantics import words

METHODS = words("GET POST PUT PATCH DELETE HEAD OPTIONS")
_FUNCTIONS = words(
    "fetch $fetch ofetch useFetch useLazyFetch fetchJson fetchText fetchBlob EventSource ajax getJSON sendBeacon"
)
# By origin: the packages whose functions and instances send requests.
CLIENT = re.compile(
    r"(?:axios|redaxios|ky|got|superagent|supertest|ofetch|\$fetch|openapi-fetch|(?:node|cross|isomorphic)-(?:un)?fetch"
    r"|@angular/common/http\.HttpClient|@nestjs/axios\.HttpService|useRequestFetch|chai\.request)(?![\w-])"
)
_NAMED = re.compile(r"(?i)axios|client|http|api|request|agent|instance|^\$$|^cy$")
_MAKERS = words("create extend createClient agent")
_BASES = ("baseURL", "baseUrl", "prefixUrl")
_ABSOLUTE = re.compile(r"\w+://")


class Sent(NamedTuple):
    method: str
    url: str
    is_open: bool  # A caller could change it.


def is_named_as_client(call: Call) -> bool:
    return bool(_NAMED.search(call.receiver)) and call.name.upper() in METHODS


def sent_by(program: Program, callee: Thing, call: Call) -> Iterator[Sent]:
    name, first, second = call.name, call.argument(0), call.argument(1)
    is_client = bool(CLIENT.match(callee.origin))
    if is_client and (own := callee.origin.rpartition(".")[2]).upper() in METHODS:
        name = own  # It may be called by another.
    if name.upper() in METHODS and (is_client or is_named_as_client(call)):
        # `request.get("host")` reads a header, and `client.get(key)` a cache.
        if is_client or any("/" in one for one in texts(program.field(first, "url") or first)):
            yield from _each(
                program, callee, name, program.field(first, "url") or first, [first, second, call.argument(2)]
            )
    elif name == "request" and isinstance(first, str) and first.upper() in METHODS and _NAMED.search(call.receiver):
        yield from _each(program, callee, first, second, [])
    elif (
        name in _FUNCTIONS
        or callee.origin.removeprefix("globalThis.").removeprefix("window.") in _FUNCTIONS
        or (is_client and _is_sender(callee, call))
        or call.receiver + name == "cyrequest"
    ):
        settings = first if program.field(first, "url") else _unwrapped(second)
        method = "POST" if name == "sendBeacon" else _method(program, settings)
        yield from _each(program, callee, method, program.field(first, "url") or first, [settings])


def described_by(program: Program, callee: Thing, call: Call) -> Iterator[Sent]:
    """A generated client takes `{ method, url }`, and its code is too general to follow."""
    for record in filter(is_record, call.arguments[:2]):
        url, method = program.field(record, "url", "path"), program.field(record, "method")
        is_named = call.name.upper() in METHODS
        if (
            isinstance(url, str)
            and url[:1] == "/"
            and (is_named or (method and re.search("(?i)request|fetch", call.name)))
        ):
            yield from _each(program, callee, call.name if is_named else method, url, [])


def _is_sender(callee: Thing, call: Call) -> bool:
    """The client itself is called, as in `axios(config)`, and not one of its other methods."""
    is_member = bool(callee.holder and not callee.made and callee.holder.origin not in ("ofetch", "axios"))
    is_maker = call.name in _MAKERS or callee.origin in (
        "supertest",
        "chai.request",
        "useRequestFetch",
        "openapi-fetch",
    )
    return not is_maker and (call.name in ("request", "raw") or not (is_member or call.receiver))


def _unwrapped(settings: Value) -> Value:
    """The object in `json({ method: "POST" })`."""
    given = settings.made.arguments if isinstance(settings, Thing) and settings.made and not settings.is_known else []
    return next(filter(is_record, given), settings)


def _method(program: Program, settings: Value) -> Value:
    """jQuery calls it `type`."""
    given = (one if isinstance(one, Thing) else Thing(is_known=True) for one in options(settings))
    found = [program.field(one, "method", "type") or program.member(one, "method") for one in given]
    return either([each or "GET" for one in found for each in options(one)])


def _each(program: Program, callee: Thing, method: Value, url: Value, settings: list[Value]) -> Iterator[Sent]:
    bases = _bases(program, callee, settings)
    for one in options(method):
        is_open = isinstance(one, Thing) and one.is_open
        spelled = (one.code.rpartition(".")[2] if isinstance(one, Thing) else str(one)).upper()
        known = spelled if spelled in METHODS else "GET" if is_open else ANY
        for path in texts(either(items(url)[:1]) if isinstance(url, list) else url):
            for base in bases:
                whole = path if _ABSOLUTE.match(path) or not base else f"{base.rstrip('/')}/{path.lstrip('/')}"
                yield Sent(known, whole.replace(OPEN, ""), is_open or OPEN in whole)


def _bases(program: Program, callee: Thing, settings: list[Value]) -> list[str]:
    """From the call's options, or else from those that made the instance, or from its `defaults`."""
    given = [*settings]
    for one in chain(callee):
        defaults = one.fields.get("defaults")
        if isinstance(defaults, Thing):
            given.append(
                Thing(is_known=True, fields={name: defaults.fields[name] for name in _BASES if name in defaults.fields})
            )
        given += one.made.arguments[:1] if one.made and one.made.name in _MAKERS else []
    found = (
        program.field(one, *_BASES)
        for one in given
        if is_record(one) and isinstance(one, Thing) and one.fields.keys() & set(_BASES)
    )
    return next(
        ([each if one is not None else "" for one in options(base) for each in texts(one)] for base in found), [""]
    )
