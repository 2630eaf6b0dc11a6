"""Follows strings through constants, fields, records, the functions that build them and the wrappers that pass them on.

A result is a template: literal text, with `${code}` for whatever is not known.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice, product
from typing import NamedTuple

from librarian.frameworks.wiring.lookup import Lookup, Site
from librarian.languages.patterns import values as v
from librarian.languages.patterns.anatomy import hole_for
from librarian.languages.patterns.values import Value, Written
from librarian.languages.semantics import words
from librarian.languages.written import written_values
from librarian.model.entity import entity_id

MAX_OPTIONS = 64  # Texts that one value can have.
MAX_WRAPPERS = 6  # Between a site and the caller that gives its string.
_MAX_DEPTH = 30
_MAX_STEPS = 5000  # For one value.
_MAX_CALLERS = 3000  # Followed from one site.
_LONGEST_TEXT = 1_000_000
_SAME_AS_HOLDER = words("trim strip lstrip rstrip toString to_s ToString freeze encode dup String")
_SAME_AS_ARGUMENT = words(
    "str String string freeze URL url text dedent sql raw encodeURI TrimSuffix TrimRight rtrim trim"
)
_URL_MAKER = re.compile(r"(?:url\.(?:Parse|JoinPath)|path\.Join|URI\.create)\([^()]*(?:\([^()]*\)[^()]*)*\)$")
_CASES = dict.fromkeys(words("upper upcase toUpperCase ToUpper strtoupper"), str.upper)
_CASES |= dict.fromkeys(words("lower downcase toLowerCase ToLower strtolower"), str.lower)


class Held(NamedTuple):
    """A value, with the file that it is written in and the calls that gave the parameters around it."""

    value: Value
    path: str
    frames: Mapping[str, "Held"] = {}  # By the function's id. Each holds a `Call`.


class Followed(NamedTuple):
    """A site's parts, as they are where it stands or for one call of a wrapper around it."""

    path: str
    line: int
    owner: str
    parts: dict[str, list[str]]  # Each text that a part can have.
    wrappers: tuple[str, ...]  # Ids, innermost first. Empty for the site itself.


class Strings:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._written: dict[str, Written] = {}
        self._calls: dict[str, dict[int, list[v.Call]]] = {}
        self._outer: Mapping[str, Held] = {}  # The calls of the wrappers that are being followed.
        self._unbound: dict[str, None] = {}
        self._steps = 0

    def load(self, paths: set[str]) -> None:
        """Reads many files at once, which is quicker than one by one."""
        self._written |= self._lookup.read_each(written_values, paths - self._written.keys())

    def written(self, path: str) -> Written:
        if path not in self._written:
            self.load({path})
        return self._written.get(path, v.NOTHING_WRITTEN)

    def calls_at(self, path: str, line: int) -> list[v.Call]:
        if path not in self._calls:
            self._calls[path] = {}
            for call in self.written(path).calls:
                self._calls[path].setdefault(call.line, []).append(call)
        return self._calls[path].get(line, [])

    def calls_of(self, function: str) -> Iterator[tuple[str, v.Call]]:
        """Each resolved call of a function, or of a variable that holds one, with its file."""
        places = self._lookup.calls_of(function)
        self.load({path for path, _, _ in places})
        for path, line, name in places:
            calls = self.calls_at(path, line)
            yield from ((path, call) for call in [one for one in calls if one.name == name] or calls[:1])

    def part(self, site: Site, name: str) -> list[Held]:
        """What was selected for a part, or for `name`."""
        found = self.written(site.path).parts.get((site.line, site.kind, site.name, site.code), {})
        return [Held(value, site.path) for value in found.get(name, ())]

    def of(self, site: Site, name: str = "name") -> list[str]:
        """Each text that a part can have. A file is read again only if the part is not plain text."""
        templates = [site.name] if name == "name" else list(site.parts.get(name, ()))
        held = self.part(site, name) if any("${" in one for one in templates) else []
        return list(dict.fromkeys(text for one in held for text in self.texts(one))) or templates

    def one(self, site: Site, name: str = "name") -> str:
        """The text of a part, if it can have only one, and otherwise as it is written."""
        texts = self.of(site, name)
        return texts[0] if len(texts) == 1 else site.name if name == "name" else site.part(name)

    def follow(self, site: Site, *names: str) -> Iterator[Followed]:
        """The parts where the site stands; then, while the first of them holds a parameter, for each caller."""
        pending: list[tuple[str, int, str, dict[str, Held]]] = [(site.path, site.line, site.owner, {})]
        for path, line, owner, outer in pending:
            self._outer, self._unbound = outer, {}
            found = {names[0]: self.of(site, names[0])}
            unbound = next(iter(self._unbound), None)
            found |= {name: self.of(site, name) for name in names[1:]}
            self._outer = {}
            yield Followed(path, line, owner, found, tuple(outer))
            if unbound and len(outer) < MAX_WRAPPERS:
                for file, call in islice(self.calls_of(unbound), max(0, _MAX_CALLERS - len(pending))):
                    pending.append((file, call.line, entity_id(file, call.owner), outer | {unbound: Held(call, file)}))

    def texts(self, held: Held) -> list[str]:
        self._steps = 0
        return self._texts(held, 0)

    def options(self, held: Held) -> list[Held]:
        """What it can be, with names, parameters, calls and conditions followed as far as they are known."""
        self._steps = 0
        return self._options(held, 0)

    def member(self, held: Held, name: str) -> list[Held]:
        """The options for a record's field, or for a list's item by its position. Empty if it has none."""
        self._steps = 0
        return self._member(held, name, 0)

    def _texts(self, held: Held, depth: int) -> list[str]:
        found = []
        for one in self._options(held, depth):
            if isinstance(one.value, str):
                found.append(one.value)
            elif isinstance(one.value, v.Joined):
                pieces = [self._texts(one._replace(value=piece), depth + 1) for piece in one.value.pieces]
                found += ["".join(each)[:_LONGEST_TEXT] for each in islice(product(*pieces), MAX_OPTIONS)]
            else:
                found.append(hole_for(getattr(one.value, "code", "")))
        return list(dict.fromkeys(found))[:MAX_OPTIONS]

    def _options(self, held: Held, depth: int) -> list[Held]:
        self._steps += 1
        if isinstance(held.value, str) or depth > _MAX_DEPTH or self._steps > _MAX_STEPS:
            return [held]
        found = [one for step in self._step(held, depth + 1) for one in self._options(step, depth + 1)]
        # `${name}` says more than the code of whatever it could not be followed past.
        is_lost = isinstance(held.value, v.Name | v.Call) and all(_is_lost(one.value) for one in found)
        return [held] if is_lost or not found else found[:MAX_OPTIONS]

    def _step(self, held: Held, depth: int) -> list[Held]:
        value = held.value
        if isinstance(value, v.Choice):
            return [held._replace(value=one) for one in value.options]
        if isinstance(value, v.Each):
            lists = self._options(held._replace(value=value.of), depth)
            return [
                one._replace(value=item) for one in lists if isinstance(one.value, v.Listed) for item in one.value.items
            ]
        if isinstance(value, v.Parameter):
            return self._argument(held, value)
        if isinstance(value, v.Call):
            return self._result(held, value, depth)
        if not isinstance(value, v.Name):
            return []
        if value.name == "0" and isinstance(value.holder, v.Call) and held.path.endswith(".go"):
            return [held._replace(value=value.holder)]  # The first of several results, as in `u, err := parse(a)`.
        if value.holder and (members := self._member(held._replace(value=value.holder), value.name, depth)):
            return members
        found = ((one.path, self.written(one.path).values.get(one.key)) for one in self._lookup.at(held.path, value))
        return [Held(one, path) for path, one in found if one is not None]

    def _argument(self, held: Held, parameter: v.Parameter) -> list[Held]:
        if parameter.position < 0 and parameter.code in ("self", "cls"):
            return []  # No call gives it as an argument.
        function = entity_id(held.path, parameter.function)
        frame = held.frames.get(function) or self._outer.get(function)
        if not frame or not isinstance(call := frame.value, v.Call):
            self._unbound[function] = None
            return []
        given = call.positional[parameter.position] if 0 <= parameter.position < len(call.positional) else None
        if given := given or call.keywords.get(parameter.code.lstrip("$")):
            return [frame._replace(value=given)]
        return [held._replace(value=parameter.default)] if parameter.default else []

    def _member(self, held: Held, name: str, depth: int) -> list[Held]:
        found = []
        for one in self._options(held, depth + 1):
            value = one.value
            if isinstance(value, v.Record) and name in value.fields:
                found.append(one._replace(value=value.fields[name]))
            elif isinstance(value, v.Record) and depth < _MAX_DEPTH and self._steps < _MAX_STEPS:
                found += [
                    each for other in value.spread for each in self._member(one._replace(value=other), name, depth + 1)
                ]
            elif isinstance(value, v.Listed) and name.isdecimal():
                found += [one._replace(value=item) for item in value.items[int(name[:9]) :][:1]]
        return found

    def _result(self, held: Held, call: v.Call, depth: int) -> list[Held]:
        functions = [(one, self.written(one.path).results.get(one.key)) for one in self._lookup.at(held.path, call)]
        if results := [Held(value, one.path, {one.id: held}) for one, value in functions if value is not None]:
            return results
        if call.name in ("implode", "join") and len(sides := [*filter(None, [call.holder]), *call.positional]) == 2:
            glue, listed = sides if isinstance(sides[0], v.Joined) else sides[::-1]
            return [
                one._replace(value=v.Joined(tuple(each for item in one.value.items for each in (glue, item))[1:]))
                for one in self._options(held._replace(value=listed), depth)
                if isinstance(one.value, v.Listed) and isinstance(glue, v.Joined)
            ]
        if _URL_MAKER.match(call.code) and call.positional:
            return [held._replace(value=v.Joined(tuple(each for one in call.positional for each in ("/", one))[1:]))]
        subject = call.positional[0] if call.positional else call.holder
        if call.name in _SAME_AS_HOLDER and call.holder and call.name not in _SAME_AS_ARGUMENT:
            subject = call.holder
        if subject and call.name in _CASES:
            texts = self._texts(held._replace(value=subject), depth)
            return [held._replace(value=_CASES[call.name](text)) for text in texts if "${" not in text]
        is_same = call.name in _SAME_AS_HOLDER or call.name in _SAME_AS_ARGUMENT
        return [held._replace(value=subject)] if subject and is_same else []


def _is_lost(value: Value) -> bool:
    return isinstance(value, v.Unknown)
