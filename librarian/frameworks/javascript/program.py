"""The modules, objects and calls of a repository in JavaScript. A framework watches the calls to its package."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from librarian.frameworks.javascript import standard
from librarian.frameworks.javascript.forms import Form, Parameter
from librarian.frameworks.javascript.interpreter import STEPS, Frame, Interpreter
from librarian.frameworks.javascript.sources import Sources
from librarian.frameworks.javascript.values import (
    MAX_OPTIONS,
    Call,
    Class,
    Closure,
    Either,
    Lazy,
    Place,
    Scope,
    Thing,
    Value,
    either,
    forced,
    is_record,
    options,
)
from librarian.frameworks.wiring.lookup import Site
from librarian.frameworks.wiring.project import Project

Watcher = Callable[[Thing, Call], Value]  # Given each call of an unknown. Its result, if not None, is the call's.
_STEPS_ELSEWHERE = 3000
_MAX_CALLS = 10  # Within each other.
_MAX_BASES = 8  # Within each other.
_LONGEST_NAME = 200


class Program(Interpreter):
    def __init__(self, project: Project, watch: Watcher | None = None) -> None:
        super().__init__()
        self.sources, self._watch = Sources(project), watch
        self.relevant: set[str] = set()  # The files in which what is looked for happens.
        self.called: set[Place] = set()  # The functions that other code has called.
        self.ran: set[Place] = set()  # Those, and the ones that were explored.
        self.constructing = 0  # How many constructors are running.
        self.explored: Place | None = None  # The function that is being run with no caller.
        self.modules: dict[str, Thing] = {}
        self.unknown: dict[tuple[str, str], Thing] = {}
        self._injected: dict[Class, Lazy] = {}
        self._running: list[Place] = []

    def exports(self, path: str) -> Value:
        """Runs a file's top level, once."""
        if path not in self.modules:
            exports = Thing(is_known=True)
            module = self.modules[path] = Thing(fields={"exports": exports}, is_known=True)
            folder = f"/{posixpath.dirname(path)}"
            outer, self.explored, self._running = (self.explored, self._running), None, []
            with self.fresh():
                names: dict[str, Value | Lazy] = {"module": module, "exports": exports, "__dirname": folder}
                self.evaluate(self.sources.lowered(path), Scope(path, None, names))
            self.explored, self._running = outer
        return forced(self.modules[path].fields["exports"])

    def export(self, path: str, name: str) -> Value:
        with self.fresh():
            whole = self.exports(path)
            # CommonJS has no default export but the whole.
            is_whole = name == "default" and not (isinstance(whole, Thing) and name in whole.fields)
            return whole if is_whole or name == "*" else self.member(whole, name)

    def imported(self, path: str, module: str, name: str) -> Value:
        if target := self.sources.resolved(path, module):
            return self.export(target, name)
        package = self.unknown.setdefault(("import", module), Thing(module, module.removeprefix("node:")))
        return package if name in ("*", "default") else self.member(package, name)

    def undeclared(self, name: str, path: str) -> Value:
        if found := self.sources.auto_imported(name, path):
            return self.export(*found)
        # Those of one file are the same value, so that a global router's routes stay together.
        return self.unknown.setdefault((path, name), Thing(name, name))

    def member(self, holder: Value, name: str, depth: int = 0) -> Value:
        self.steps += 1
        if isinstance(holder, Either):
            return either([self.member(one, name, depth) for one in holder.options if one is not None])
        if isinstance(holder, list) and name.isdecimal():
            return next(iter(holder[int(name[:9]) :]), None)
        if not isinstance(holder, Thing):
            return holder if isinstance(holder, str) and name in ("href", "value") else Thing(name)  # A URL or a ref.
        if name in holder.fields:
            return forced(holder.fields[name])
        unknown = None
        for base in self.bases(holder, name) if depth < _MAX_BASES and self.steps < self.frame.limit else ():
            found = self.member(forced(base), name, depth + 1) if forced(base) is not None else None
            if isinstance(found, Thing) and not found.is_known and name not in getattr(forced(base), "fields", ()):
                unknown = unknown or found
            elif found is not None:
                return found
        if unknown or (holder.is_known and not isinstance(holder, Closure) and not holder.of):
            return unknown
        origin = f"{holder.origin}.{name}"[-_LONGEST_NAME:] if holder.origin else ""
        code = f"{holder.code}.{name}"[-_LONGEST_NAME:]
        made = holder.fields[name] = Thing(code, origin, holder=holder, is_open=holder.is_open)
        return made

    def bases(self, holder: Thing, name: str) -> list[Value | Lazy]:
        """Those that may have a member."""
        return holder.bases

    def field(self, holder: Value, *names: str) -> Value:
        """The first of some options that an object literal sets."""
        if not (known := [one for one in options(holder) if isinstance(one, Thing) and one.is_known]):
            return None
        with self.fresh():
            for one in known:
                bases = (each for base in one.bases for each in options(forced(base)))
                known += [each for each in bases if is_record(each) and len(known) < MAX_OPTIONS]
            found = (either([forced(one.fields[name]) for one in known if name in one.fields]) for name in names)
            return next((one for one in found if one is not None), None)

    def call(self, callee: Value, call: Call) -> Value:
        if isinstance(callee, Either):
            self.frame.doubt += 1
            found = either([self.call(one, call) for one in callee.options if one is not None])
            self.frame.doubt -= 1
            return found
        if isinstance(callee, Class):
            is_super = call.name == "super" and isinstance(call.holder, Thing)
            return self._construct(callee, call.holder if is_super else None, call)
        if isinstance(callee, Closure):
            self.called.add(callee.place)
            outer = self.frame
            self.frame = Frame(min(outer.limit, self.steps + self.allowance(callee)), outer.stack)
            found = self._run(callee, call.holder, call.arguments, (*outer.stack, call.place))
            self.frame = outer
            if isinstance(found, Closure):
                return replace(found, made=call, returned=found if found.made else None)
            return found
        callee = callee if isinstance(callee, Thing) else Thing()
        found = self._watch(callee, call) if self._watch else None
        found = standard.result(self, callee, call) if found is None else found
        if found is not None:
            return found
        is_open = callee.is_open or any(isinstance(one, Thing) and one.is_open for one in call.arguments)
        return Thing(call.code, callee.origin and f"{callee.origin}()", holder=callee, made=call, is_open=is_open)

    def allowance(self, closure: Closure) -> int:
        """The steps that one call may take, so that starting a database leaves some for the code after it."""
        return (self.frame.limit - self.steps) // 2 if closure.scope.path in self.relevant else _STEPS_ELSEWHERE

    def explore(self, closure: Closure) -> Value:
        """Runs a function as if its caller were unknown."""
        outer, self.explored = self.explored, closure.place
        with self.fresh(closure.stack):
            found = self._run(closure, None, None, closure.stack)
        self.explored = outer
        return found

    def _run(self, closure: Closure, this: Value, given: list[Value] | None, stack: tuple[Place, ...]) -> Value:
        if len(stack) > _MAX_CALLS or self._running.count(place := closure.place) > 1:
            return Thing()
        scope, function = Scope(closure.scope.path, closure.scope), closure.function
        this = this if isinstance(this, Thing) and (this.of or not closure.this) else closure.this
        if not function.is_arrow and this is not None:
            scope.names["this"] = this
        self._running.append(place)
        self.ran.add(place)
        outer, frame = self.frame, Frame(self.frame.limit, stack)
        self.frame = frame
        for index, parameter in enumerate(function.parameters):
            pattern = parameter.pattern
            rest = [self._parameter(parameter, scope, not stack)] if given is None else given[index:]
            is_rest = pattern[0] == "spread"
            self.bind(pattern[1] if is_rest else pattern, rest if is_rest else next(iter(rest), None), scope)
        if isinstance(this, Thing) and any(one.is_field for one in function.parameters):
            this.fields |= {name: value for name, value in scope.names.items() if name != "this"}
        self.evaluate(function.body, scope)
        self.frame = outer
        self._running.pop()
        return either(frame.results)

    def _parameter(self, parameter: Parameter, scope: Scope, is_open: bool) -> Value:
        pattern = parameter.pattern[1] if parameter.pattern[0] in ("default", "spread") else parameter.pattern
        name = pattern[1] if pattern[0] == "name" else ""
        found = self.instance(self.evaluate(parameter.type, scope), name) if parameter.type else Thing(name)
        if isinstance(found, Thing) and not found.is_known and not found.bases:
            found.is_open, found.decorators = is_open, [self.evaluate(one, scope) for one in parameter.decorators]
        return found

    def instance(self, type: Value, code: str) -> Value:
        """What dependency injection would give for a type. One of the repository's is made when it is first used."""
        if isinstance(type, Class):
            made = self._injected.setdefault(type, Lazy(partial(self._construct, type, None, None)))
            return Thing(code, bases=[made], of=type)
        origin = type.origin if isinstance(type, Thing) else ""
        return Thing(code, origin and f"{origin}()")

    def _construct(self, type: Class, this: Value, call: Call | None) -> Value:
        if not isinstance(this, Thing):
            this = Thing("this", is_known=True, of=type, made=call)
            for each in reversed(list(self.lineage(type))):
                self._add_members(each, this)
        owners = ((each, one) for each in self.lineage(type) for one in each.members if one.name == "constructor")
        owner, member = next(owners, (type, None))
        if member and member.value[0] == "function":
            constructor = Closure(function=member.value[1], scope=owner.scope, this=this)
            self.constructing += 1
            if call:
                self.call(constructor, call._replace(holder=this))
            else:
                self.explore(constructor)
            self.constructing -= 1
        return this

    def _add_members(self, type: Class, this: Thing) -> None:
        base = forced(type.base)
        if isinstance(base, Thing) and not isinstance(base, Class):
            this.bases.append(self.instance(base, base.code))
        scope = Scope(type.scope.path, type.scope, {"this": this})
        if isinstance(base, Class):
            scope.names["super"] = replace(base, fields=dict(this.fields))
        for one in type.members:
            self.steps += 1
            if one.kind in ("method", "getter") and one.value[0] == "function" and one.name != "constructor":
                method = Closure(function=one.value[1], scope=scope, this=this, is_known=True)
                this.fields[one.name] = (
                    Lazy(partial(self._run, method, this, [], ())) if one.kind == "getter" else method
                )
            elif one.kind == "field":
                this.fields[one.name] = Lazy(partial(self.evaluated, one.value, scope))

    def lineage(self, type: Value) -> Iterator[Class]:
        for _ in range(_MAX_BASES):
            if isinstance(type, Class):
                yield type
                with self.fresh():
                    type = forced(type.base)

    def classes(self, path: str) -> list[Class]:
        self.exports(path)
        return [one for one in self.declared[path] if isinstance(one, Class)]

    def methods(self, type: Class) -> list[Closure]:
        """Those that a class declares, bound to an injected instance."""
        with self.fresh():
            this = self.instance(type, "this")
            found = (self.member(type if one.kind == "static" else this, one.name) for one in type.members)
            return [one for one in found if isinstance(one, Closure)]

    def explore_file(self, path: str, wanted: Callable[[Closure], bool], all_inner: bool = False) -> None:
        """Runs a file, then each of its functions and methods that is wanted, and then those that they make."""
        self.exports(path)
        pending = [one for one in self.declared[path] if isinstance(one, Closure)]
        pending += [method for type in self.classes(path) for method in self.methods(type)]
        pending, seen = list(filter(wanted, pending)), set[object]()
        for closure in pending:
            key = id(closure.function), closure.place, closure.stack  # Two functions can share their lines.
            if key not in seen and len(seen) < STEPS and (all_inner or wanted(closure)):
                seen.add(key)
                self.closures.clear()
                self.explore(closure)
                pending += [one for one in self.closures if (one.stack or [one.place])[0].path == path]

    def explore_sites(self, sites: list[Site]) -> None:
        """Runs the files of some sites, and the functions around them that nothing has called."""
        lines: dict[str, list[int]] = defaultdict(list)
        for site in sites:
            lines[site.path].append(site.line)
        self.sources.load(lines)
        self.relevant |= lines.keys()

        def is_around(closure: Closure) -> bool:
            path, line, end_line = closure.place
            return closure.place not in self.called and any(line <= one <= end_line for one in lines.get(path, ()))

        for path in lines:
            self.explore_file(path, is_around)

    def evaluated(self, form: Form, scope: Scope) -> Value:
        with self.fresh():
            return self.evaluate(form, scope)
