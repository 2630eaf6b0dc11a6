"""Loads a repository's modules, and runs the files and functions that look like wiring."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import TypeVar
from weakref import WeakKeyDictionary

from tree_sitter import Node

from librarian.frameworks.wiring.lookup import nearness
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.python.calls import Calls
from librarian.frameworks.wiring.python.expressions import inner
from librarian.frameworks.wiring.python.values import (
    MISSING,
    Bound,
    Definition,
    Scope,
    Thing,
    Value,
    class_member,
    forced,
    is_class,
    is_function,
)
from librarian.languages.parsing import syntax_tree
from librarian.languages.python.semantics import SEMANTICS
from librarian.languages.syntax import line, text
from librarian.shipped import sql

T = TypeVar("T")

# These are known by name, even where their source is in the repository.
_FRAMEWORKS = ("django", "rest_framework", "fastapi", "starlette", "flask", "quart")
_STEPS = 200_000  # For each file or function that is started. A list of 1,000 routes takes about 10,000.
_ALL_STEPS = 3_000_000  # A few seconds.
_WRAPPERS = 3  # Between a function that wires and the file that calls it.
_PROPERTIES = ("property", "cached_property")
_PROGRAMS: WeakKeyDictionary[Project, "Program"] = WeakKeyDictionary()


def program_of(project: Project) -> "Program":
    """One for all the frameworks, which has been run."""
    if project not in _PROGRAMS:
        _PROGRAMS[project] = Program(project)
        _PROGRAMS[project].start()
    return _PROGRAMS[project]


class _Files:
    """What the language's rules for finding a module ask about."""

    def __init__(self, project: Project) -> None:
        self._paths, self.exists, self.is_directory = project.paths, project.roles.__contains__, project.is_folder
        self._once = cache(lambda read, *arguments: read(self, *arguments))

    def named(self, name: str) -> tuple[str, ...]:
        return tuple(self._paths(f"(?:^|/){re.escape(name)}$"))

    def once(self, read: Callable[..., T], *arguments: str) -> T:
        return self._once(read, *arguments)  # type: ignore[no-any-return]


class Program(Calls):
    def __init__(self, project: Project) -> None:
        self.lookup, self._db, self._read = project.lookup, project.db, project.texts
        self.wiring, self.defined, self.calls, self.entered, self.active = defaultdict(list), [], [], set(), []
        self._files = _Files(project)
        self._modules: dict[str, Scope] = {}
        self._libraries: dict[str, Thing] = {}
        self._spent, self.unfinished = 0, project.unfinished
        self.recorded: list[Thing] = []  # The calls that wiring made. Later questions add none.
        self._mark(project)
        self._texts = project.texts(sorted(self.wiring))

    def _mark(self, project: Project) -> None:
        sites = project.sites("wiring")
        for site in sites:
            self.wiring[site.path].append(site.line)
        self.lookup.load(set(self.wiring))
        owners = {site.owner for site in sites}
        decorated = {site.owner for site in sites if "decorates" in site.parts}
        owners = owners - decorated | {one.parent for id in decorated if (one := self.lookup.entity(id)) and one.parent}
        for _ in range(_WRAPPERS):
            functions = [id for id in owners if (one := self.lookup.entity(id)) and one.kind in ("function", "method")]
            callers = self._db.tuples(sql("queries/maps/python_callers"), ids=functions) if functions else []
            for path, at, _ in callers:
                self.wiring[path].append(at)
            owners = {source for _, _, source in callers} - owners
        self.wiring = dict(sorted(self.wiring.items()))

    def start(self) -> None:
        for path in self.wiring:
            with self._allowance(path):
                self.module(path)
        # A factory that only a server calls. Those that others call are left until last, in the hope that they are.
        tried = 0
        while waiting := [one for one in self.defined[tried:] if self._wires(one)]:
            tried = len(self.defined)
            for one in sorted(waiting, key=self._has_callers):
                if (one.path, one.node.start_byte) not in self.entered:
                    with self._allowance(one.path):
                        self.enter(one, self._subject(one), {})
        self.lookup.load(set(self._modules))
        self.steps = _ALL_STEPS  # For the frameworks' own questions.
        self.recorded, self.calls = self.calls, []

    @contextmanager
    def _allowance(self, path: str) -> Iterator[None]:
        allowed = _STEPS if self._spent < _ALL_STEPS else 0
        self.steps, self.has_stopped = allowed, False
        yield
        self._spent += allowed - self.steps
        if self.has_stopped:
            self.unfinished.add(path)

    def _wires(self, one: Definition) -> bool:
        first, last = line(one.node), one.node.end_point[0] + 1
        return not one.is_class and any(first <= at <= last for at in self.wiring[one.path])

    def _has_callers(self, one: Definition) -> bool:
        return any(path in self.wiring for path, _, _ in self.lookup.calls_of(self.id_of(one)))

    def _subject(self, method: Definition) -> list[Value]:
        owner = method.scope.owner
        if not owner or not owner.is_class or "staticmethod" in _decorator_words(method):
            return []
        if method.name == "__init__":
            return [Thing(owner.name, owner.path, owner.node, is_call=True, of_class=owner)]
        return [self.call(owner, [], {}, owner.node, owner.scope)]

    def module(self, path: str) -> Scope:
        if path not in self._modules:
            scope = self._modules[path] = Scope(path)
            source = self._texts.get(path) or self._read([path]).get(path) if path.endswith(".py") else None
            active, self.active = self.active, []
            self.run(inner(syntax_tree("python", source)) if source else [], scope)
            self.active = active
        return self._modules[path]

    def locate(self, module: str, importer: str) -> Scope | None:
        found = SEMANTICS.locate(self._files, importer, module)  # type: ignore[arg-type]
        return self.module(found.path) if found and found.path else None

    def imported(self, module: str, word: str | None, node: Node, scope: Scope) -> Value:
        found: Value = None if module.partition(".")[0] in _FRAMEWORKS else self.locate(module, scope.path)
        if not found:
            found = self._libraries.setdefault(module, Thing(module.rpartition(".")[2], scope.path, node, None, module))
        self.depth += 2  # A chain of modules that pass a name on takes up the stack too.
        found = MISSING if not self.can_step() else self.member(found, word, node, scope) if word else found
        self.depth -= 2
        return found

    def by_name(self, dotted: str, near: str) -> Value:
        """What a setting names, such as `shop.middleware.Tenant`."""
        module, _, word = dotted.rpartition(".")
        root = syntax_tree("python", "")
        return self.imported(module, word, root, Scope(near)) if module and root else MISSING

    def calls_on(self, holder: Value) -> list[Thing]:
        return self._calls_on.get(holder, []) if isinstance(holder, Thing) else []

    @cached_property
    def _calls_on(self) -> dict[Thing, list[Thing]]:
        found = defaultdict(list)
        for call in self.recorded:
            if isinstance(call.holder, Thing):
                found[call.holder].append(call)
        return found

    def name(self, word: str, scope: Scope, seen: tuple[Scope, ...] = ()) -> Value:
        outer: Scope | None = scope
        while outer:
            if (found := forced(outer.names.get(word, MISSING))) is not MISSING:
                return found
            for module in map(forced, reversed(outer.stars)):
                is_new = isinstance(module, Scope) and module not in seen and len(seen) < _WRAPPERS and self.can_step()
                if is_new and (found := self.name(word, module, (*seen, scope))) is not MISSING:
                    return found
            outer = outer.parent
        return MISSING

    def member(self, holder: Value, word: str, node: Node, scope: Scope) -> Value:
        if isinstance(holder, Scope):
            if word == "__name__":
                return holder.path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            if (found := self.name(word, holder)) is not MISSING:
                return found
            below = SEMANTICS.submodule(self._files, holder.path, word)  # type: ignore[arg-type, misc]
            return self.module(below.path) if below and below.path else Thing(word, scope.path, node)
        if isinstance(holder, str) and word == "value":
            return holder  # Of an enum's member.
        after = holder.after if isinstance(holder, Bound) else None
        subject = holder.subject if isinstance(holder, Bound) else holder
        if isinstance(subject, Thing):
            if not after and word in subject.fields:
                return forced(subject.fields[word])
            if not after and word in subject.keywords:
                return subject.keywords[word]
            if subject.origin == "django.conf.settings" and (found := self.setting(word, scope.path)) is not MISSING:
                return found
        if word != "as_view" and (found := class_member(subject, word, after)) is not MISSING:
            return self._bound(found, subject) if is_function(found) else found
        origin = f"{subject.origin}.{word}" if isinstance(subject, Thing) and subject.origin else ""
        made = Thing(word, scope.path, node, subject, origin)
        return subject.fields.setdefault(word, made) if isinstance(subject, Thing) and not after else made

    def _bound(self, function: Definition, subject: Value) -> Value:
        decorators = _decorator_words(function)
        if "classmethod" in decorators:
            return Bound(subject if is_class(subject) else subject.of_class, function)
        if is_class(subject) or "staticmethod" in decorators:
            return function
        return self.enter(function, [subject], {}) if decorators & {*_PROPERTIES} else Bound(subject, function)

    def setting(self, word: str, near: str) -> Value:
        """Its value in the nearest file of settings that has it."""
        for path, key in sorted(self._settings.get(word, ()), key=lambda one: -nearness(one[0], near))[:1]:
            found = self.name(key.partition(".")[0], self.module(path))
            return class_member(found, word) if "." in key else found
        return MISSING

    @cached_property
    def _settings(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for word, path, key in self._db.tuples(sql("queries/maps/python_settings")):
            found[word].append((path, key))
        return found

    def id_of(self, definition: Definition) -> str:
        """The entity's, or that of what holds a lambda."""
        outer = definition.scope.owner
        holder = self.id_of(outer) if outer else definition.path
        at = line(definition.node.child_by_field_name("name") or definition.node)
        return next(
            (one.id for one in self.lookup.members(holder) if (one.line, one.name) == (at, definition.name)), holder
        )


def _decorator_words(function: Definition) -> set[str]:
    whole = function.node.parent
    above = [one for one in whole.named_children if one.type == "decorator"] if whole else []
    return {text(one).strip().lstrip("@").rpartition(".")[2] for one in above}
