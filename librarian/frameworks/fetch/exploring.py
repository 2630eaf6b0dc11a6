"""Runs the functions of some files to see what they send, and reuses that while the code that ran is unchanged."""

import re
import zlib
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from librarian.digest import digest
from librarian.frameworks.fetch.sending import CLIENT, METHODS, Sent, described_by, is_named_as_client, sent_by
from librarian.frameworks.javascript.interpreter import MAX_STEPS
from librarian.frameworks.javascript.program import Program
from librarian.frameworks.javascript.sources import Sources
from librarian.frameworks.javascript.values import Call, Closure, Lazy, Scope, Thing, Value, chain, is_record, options
from librarian.frameworks.wiring.lookup import HOLE
from librarian.frameworks.wiring.project import Project

Found = tuple[tuple[tuple[str, int], ...], Sent]  # After the file and line of each call that led to it.
Lines = list[int] | None  # The functions around these are run, or else all.

_STEPS_TO_SEND = 5000  # For a call into a file that sends requests.
_STEPS_TO_BUILD = 300  # For any other call, which matters only if it builds a URL.
_FILES_A_GROUP = 6  # On average.
_MANY_MODULES = 5
_ADDRESS = re.compile(r"(?i)base|ur[li]|host|prefix|endpoint|api|root|server|origin")


class _Requests(Program):
    def __init__(self, project: Project, sources: Sources, relevant: set[str], is_shared: bool) -> None:
        super().__init__(project, self._send)
        self.sources, self.relevant, self._is_shared = sources, relevant, is_shared
        self.sent: list[Found] = []
        self.listed: set[str] = set()  # The modules whose exports `bases` listed.
        self.sets_up = False

    def run(self, files: dict[str, Lines]) -> list[Found]:
        self.sent = []
        for path, lines in files.items():
            self.explore_file(path, partial(_is_around, lines), all_inner=True)
        return list(dict.fromkeys(self.sent))

    def assigned(self, holder: Scope | Thing, name: str, value: Value, scope: Scope) -> None:
        """Notes a client or an address that is put where the code of other files may find it."""
        if isinstance(holder, Scope):
            is_shared = holder.is_top and not scope.is_top
        elif holder.of:
            is_shared = not self.constructing
        else:
            module = self.modules[scope.path]
            is_own = holder in (module, module.fields["exports"]) or self._is_global(scope.path, [*chain(holder)][-1])
            is_shared = not holder.is_open and not is_own
        if is_shared and not self._is_shared:
            things = (one for one in options(value) if isinstance(one, Thing))
            is_client = any(CLIENT.match(one.origin) or (one.of and one.is_known) for one in things)
            is_path = any(isinstance(one, str) and "/" in HOLE.sub("", one) for one in options(value))
            self.sets_up |= is_client or is_path or bool(_ADDRESS.search(name))

    def _is_global(self, path: str, thing: Thing) -> bool:
        """A global, such as `window`, is not shared between files."""
        return self.unknown.get((path, thing.code)) is thing

    def bases(self, holder: Thing, name: str) -> list[Value | Lazy]:
        """An index file can pass on hundreds of modules, which every program would load again."""
        if self._is_shared or len(holder.bases) < _MANY_MODULES:
            return holder.bases
        imports = tuple([one.module if isinstance(one, Lazy) else None for one in holder.bases])
        paths, positions = self.sources.passed_on(imports)
        self.listed.update(paths)
        return [holder.bases[one] for one in sorted([*positions.get(name, ()), *positions.get(None, ())])]

    def allowance(self, closure: Closure) -> int:
        return _STEPS_TO_SEND if closure.scope.path in self.relevant else _STEPS_TO_BUILD

    def member(self, holder: Value, name: str, depth: int = 0) -> Value:
        """An instance's flag changes over time, so the request under `if (this.loggedIn)` is sent at some point."""
        found = super().member(holder, name, depth)
        return Thing(name) if isinstance(found, bool) and isinstance(holder, Thing) and holder.of else found

    def _send(self, callee: Thing, call: Call) -> Value:
        if call.name in ("assign", "extend", "merge") and isinstance(holder := call.argument(0), Thing):
            for name, held in (field for one in call.arguments[1:] if is_record(one) for field in one.fields.items()):
                self.assigned(holder, name, None if isinstance(held, Lazy) else held, Scope(call.place.path))
        if callee.origin.startswith("swr") and call.name.startswith("useSWR"):
            key = call.argument(0)
            key = self.call(key, call._replace(arguments=[])) if isinstance(key, Closure) else key
            fetcher = call.argument(1) if isinstance(call.argument(1), Closure) else Thing("fetch", "fetch")
            self.call(fetcher, call._replace(arguments=[key], written=[""]))
        elif not call.receiver and isinstance(first := call.argument(0), Thing) and first.origin == "axios.create()":
            return first  # A plugin, as in `rateLimit(instance)`.
        else:
            self._keep(sent_by(self, callee, call), call)
        return None

    def call(self, callee: Value, call: Call) -> Value:
        start, found = len(self.sent), super().call(callee, call)
        # Where a client's own code lost the path, the call of it still says what is asked.
        if (
            isinstance(callee, Thing)
            and call.arguments
            and (is_record(call.arguments[-1]) or call.name.upper() in METHODS)
        ):
            said = list(described_by(self, callee, call))
            if not said and isinstance(callee, Closure) and is_named_as_client(call):
                said = [one for one in sent_by(self, Thing(), call) if one.url[:1] == "/"]
            urls = [one.url for _, one in self.sent[start:]]
            self._keep((one for one in said if not any(one.url.lstrip("/") in url for url in urls)), call)
        return found

    def _keep(self, found: Iterator[Sent], call: Call) -> None:
        self.sent += [(tuple(place[:2] for place in (*self.frame.stack, call.place)), one) for one in found]


def _is_around(lines: Lines, closure: Closure) -> bool:
    return lines is None or any(closure.place.line <= one <= closure.place.end_line for one in lines)


class _Code(NamedTuple):
    """That a run rests on."""

    modules: list[str]  # Whose top levels ran.
    listed: list[str]  # Whose exports were only listed.
    functions: list[tuple[str, int]]  # That ran, by their numbers in `Versions`.
    placed: list[str]  # Files whose lines it was given or has found.


class _Run(NamedTuple):
    found: list[Found]
    sets_up: bool
    steps: int
    code: _Code
    version: str


def _groups(files: dict[str, Lines]) -> Iterator[dict[str, Lines]]:
    """Neighbours share what they import. A group ends by its last path alone, so a new file changes no other group."""
    group: dict[str, Lines] = {}
    for path, lines in files.items():
        group[path] = lines
        if zlib.crc32(path.encode(errors="replace")) % _FILES_A_GROUP == 0:
            yield group
            group = {}
    yield from [group] if group else []


class SharedStateError(Exception):
    """The files cannot be run apart."""


class Explorer:
    """Runs all files in one program, or else each group in its own, whose result can be reused."""

    def __init__(self, project: Project, sources: Sources, is_shared: bool) -> None:
        self._project, self._sources = project, sources
        self.relevant: set[str] = set()
        self._shared = _Requests(project, sources, self.relevant, True) if is_shared else None
        self._steps = 0

    def explore(self, files: dict[str, Lines], turn: int) -> Iterator[Found]:
        self.relevant.update(files)
        (self._sources.load if self._shared else self._sources.versions)(files)
        for group in _groups(files):
            yield from self._shared.run(group) if self._shared else self._apart(group, turn)

    def _apart(self, files: dict[str, Lines], turn: int) -> list[Found]:
        run = self._project.part(
            ("requests", min(files), turn),
            lambda _: self._run(files),
            digest(files, self._sources.auto_imports_version),
            lambda kept: kept.version == self._version(kept.code),
        )
        self._steps += run.steps
        if run.sets_up or self._steps > MAX_STEPS:
            raise SharedStateError
        return run.found

    def _run(self, files: dict[str, Lines]) -> _Run:
        program = _Requests(self._project, self._sources, self.relevant, False)
        found = program.run(files)
        versions = self._sources.versions(program.modules)
        functions = {
            (place.path, number)
            for place in program.ran
            for number, (first, last, _) in enumerate(versions[place.path].functions)
            if first <= place.line <= last
        }
        placed = {*files, *(one for stack, _ in found for one, _ in stack)}
        code = _Code(sorted(program.modules), sorted(program.listed), sorted(functions), sorted(placed))
        return _Run(found, program.sets_up, program.spent, code, self._version(code))

    def _version(self, code: _Code) -> str:
        versions = self._sources.versions(code.modules + code.listed)
        return digest(
            "".join(versions[one].top for one in code.modules),
            [versions[one].exports for one in code.listed],
            [(versions[one].functions[number:] or [("",)])[0][-1] for one, number in code.functions],
            [versions[one].whole for one in code.placed],
            sorted(self.relevant.intersection(one for one, _ in code.functions)),
        )
