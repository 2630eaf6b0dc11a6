"""Interprets lowered JavaScript. An unknown condition takes both branches, and a loop runs over a known list."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from librarian.frameworks.javascript.forms import NOTHING, Form, Function, Member, written_as
from librarian.frameworks.javascript.values import (
    MAX_ITEMS,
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
    is_literal,
    joined,
    options,
    truth,
)

_MAX_DEPTH = 170  # Of forms within forms, across calls and imports. Each takes a few frames of Python's stack.
STEPS = 400_000  # For a file's top level, or a function that is explored.
MAX_STEPS = 5_000_000  # For a whole repository.


@dataclass(slots=True)
class Frame:
    """One call of a function, or the top level of a file."""

    limit: int  # The step at which it gives up.
    stack: tuple[Place, ...] = ()  # The calls that led here, outermost first.
    results: list[Value] = field(default_factory=list)
    doubt: int = 0  # How many of the branches around here may not be taken.
    is_done: bool = False


class Interpreter(ABC):
    """Each form's operator names the method that evaluates it. `Program` adds objects, calls and modules."""

    def __init__(self) -> None:
        self.frame, self.steps, self._depth = Frame(0), 0, 0
        self.throws, self._left = 0, MAX_STEPS
        self.unfinished: set[str] = set()  # The files in which a limit was reached, as is usual away from routes.
        self.closures: list[Closure] = []  # In the order that they were made.
        self.declared: dict[str, list[Closure | Class]] = defaultdict(list)  # By file: those made outside any call.

    @abstractmethod
    def member(self, holder: Value, name: str) -> Value: ...
    @abstractmethod
    def call(self, callee: Value, call: Call) -> Value: ...
    @abstractmethod
    def imported(self, path: str, module: str, name: str) -> Value: ...
    @abstractmethod
    def undeclared(self, name: str, path: str) -> Value: ...
    @abstractmethod
    def instance(self, type: Value, code: str) -> Value: ...

    def assigned(self, holder: Scope | Thing, name: str, value: Value, scope: Scope) -> None:  # noqa: B027
        """Told of each assignment that the code in `scope` makes."""

    @property
    def spent(self) -> int:
        return MAX_STEPS - self._left

    def evaluate(self, form: Form, scope: Scope) -> Value:
        self.steps = steps = self.steps + 1
        if (operator := form[0]) == "constant":
            value: Value = form[1]
        elif self._depth > _MAX_DEPTH or steps > self.frame.limit or steps > self._left:
            value = self._stopped(scope)
        else:
            self._depth += 1
            value = _OPERATORS[operator](self, scope, *form[1:])
            self._depth -= 1
        return value

    @contextmanager
    def fresh(self, stack: tuple[Place, ...] = ()) -> Iterator[None]:
        """A frame with steps of its own, which the frames around it are not charged for."""
        self._depth, start = self._depth + 2, self.steps
        outer, self.frame = self.frame, Frame(start + STEPS, stack)
        yield
        self.frame = outer
        self._depth, self._left, self.steps = self._depth - 2, self._left - (self.steps - start), start

    def bind(self, pattern: Form, value: Value, scope: Scope) -> None:
        kind = pattern[0]
        if kind == "name":
            scope.names[pattern[1]] = value
        elif kind == "default":
            is_explored = isinstance(value, Thing) and value.is_open
            default = self.evaluate(pattern[2], scope) if value is None or is_explored else value
            self.bind(pattern[1], default if value is None else either([value, default]), scope)
        elif kind == "object":
            for key, inner in pattern[1:]:
                self.bind(inner, self.member(value, str(key[1])) if key and key[0] == "constant" else value, scope)
        elif kind == "list":
            for index, inner in enumerate(pattern[1:]):
                self.bind(inner, self.member(value, str(index)), scope)
        elif kind == "spread":
            self.bind(pattern[1], Thing(), scope)

    def _stopped(self, scope: Scope) -> Value:
        self.unfinished.add(scope.path)
        return Thing()

    def _name(self, scope: Scope, name: str) -> Value:
        outer: Scope | None = scope
        while outer is not None:
            if name in outer.names:
                return forced(held) if isinstance(held := outer.names[name], Lazy) else held
            outer = outer.parent
        return self.undeclared(name, scope.path)

    def _member(self, scope: Scope, holder: Form, key: Form) -> Value:
        return self._keyed(self.evaluate(holder, scope), self.evaluate(key, scope))

    def _keyed(self, holder: Value, key: Value) -> Value:
        if isinstance(key, str):
            return either([found]) if isinstance(found := self.member(holder, key), Either) else found
        return either([self.member(holder, one) if isinstance(one, str) else Thing() for one in options(key)])

    def _call(self, scope: Scope, callee: Form, given: tuple[Form, ...], line: int, end_line: int, code: str) -> Value:
        holder: Value = None
        if callee[0] == "member":
            holder, key = self.evaluate(callee[1], scope), self.evaluate(callee[2], scope)
            function, name, receiver = self._keyed(holder, key), key if isinstance(key, str) else "", callee[1]
        else:
            function, name, receiver = self.evaluate(callee, scope), callee[1] if callee[0] == "name" else "", NOTHING
        if "super" in (name, held_by := written_as(receiver)):
            holder = self._name(scope, "this")
        arguments: list[Value] = []
        written: list[str] = []
        for form in given:
            if form[0] == "spread":
                arguments += (values := self._list(scope, form))
                written += [""] * len(values)
            else:
                arguments.append(self.evaluate(form, scope))
                written.append(written_as(form))
        place = Place(scope.path, line, end_line)
        return self.call(function, Call(place, code, name, holder, arguments, written, held_by, written_as(callee)))

    def _list(self, scope: Scope, *forms: Form) -> list[Value]:
        found: list[Value] = []
        for form in forms:
            value = self.evaluate(form, scope)
            if form[0] == "spread":
                found += [item for one in options(value) for item in (one if isinstance(one, list) else [one])]
            else:
                found.append(value)
        return found[:MAX_ITEMS]

    def _spread(self, scope: Scope, form: Form) -> Value:
        return self.evaluate(form, scope)

    def _default(self, scope: Scope, _: Form, form: Form) -> Value:
        return self.evaluate(form, scope)

    def _object(self, scope: Scope, *entries: tuple[Form | None, Form]) -> Value:
        made = Thing(is_known=True)
        for key, form in entries:
            value = self.evaluate(form, scope)
            if key is None and isinstance(value, Thing) and value.is_known:
                made.fields |= value.fields
                made.bases = [*value.bases, *made.bases][:MAX_ITEMS]
                self.steps += len(value.fields)
            elif key is None:
                made.bases.insert(0, value)
                if scope.is_top and isinstance(value, Thing):
                    # Defaults that settings replace at run time, as in `{ url: "unset", ...window.config }`.
                    defaults = {name: one for name, one in made.fields.items() if isinstance(one, str)}
                    made.fields |= {name: either([one, self.member(value, name)]) for name, one in defaults.items()}
            elif isinstance(name := self.evaluate(key, scope), str):
                made.fields[name] = value
                if form[0] == "function" and isinstance(value, Closure):
                    value.this = made
        return made

    def _function(self, scope: Scope, function: Function) -> Value:
        self.closures.append(made := Closure(function=function, scope=scope, stack=self.frame.stack, is_known=True))
        self.declared[scope.path] += [] if made.stack else [made]
        return made

    def _class(
        self, scope: Scope, name: str, base: Form, members: tuple[Member, ...], decorators: tuple[Form, ...], line: int
    ) -> Value:
        inner, extended = Scope(scope.path, scope), Lazy(partial(self.evaluate, base, scope))
        made = Class(name, members=members, written_decorators=decorators, scope=inner, base=extended, line=line)
        inner.names, made.is_known, made.bases = {"this": made, "super": extended}, True, [extended]
        made.fields = {
            one.name: Lazy(partial(self.evaluate, one.value, inner)) for one in members if one.kind == "static"
        }
        self.declared[scope.path] += [] if self.frame.stack else [made]
        return made

    def _typed(self, scope: Scope, type: Form | None, name: str) -> Value:
        return self.instance(self.evaluate(type, scope), name) if type else Thing(name)

    def _join(self, scope: Scope, *forms: Form) -> Value:
        return joined([self.evaluate(one, scope) for one in forms])

    def _or(self, scope: Scope, *forms: Form) -> Value:
        found: list[Value] = []
        for form in forms:
            value = self.evaluate(form, scope)
            found += [one for one in options(value) if truth(one) is not False or form is forms[-1]]
            if truth(value):
                break
        return either(found)

    def _and(self, scope: Scope, left: Form, right: Form) -> Value:
        return self._if(scope, left, right, NOTHING)

    def _not(self, scope: Scope, form: Form) -> Value:
        known = truth(self.evaluate(form, scope))
        return Thing() if known is None else not known

    def _equal(self, scope: Scope, *forms: Form) -> Value:
        one, two = (self.evaluate(form, scope) for form in forms)
        return one == two if is_literal(one) and is_literal(two) else Thing()

    def _if(self, scope: Scope, test: Form, then: Form, otherwise: Form) -> Value:
        if (known := truth(self.evaluate(test, scope))) is not None:
            return self.evaluate(then if known else otherwise, scope)
        self.frame.doubt += 1
        found = either([self.evaluate(then, scope), self.evaluate(otherwise, scope)])
        self.frame.doubt -= 1
        return found

    def _each(self, scope: Scope, pattern: Form, source: Form, body: Form) -> Value:
        self.frame.doubt += 1  # `break` and `continue` are not followed.
        for item in self._list(scope, ("spread", source)):
            self.bind(pattern, item, inner := Scope(scope.path, scope))
            self.evaluate(body, inner)
        self.frame.doubt -= 1
        return None

    def _block(self, scope: Scope, *forms: Form) -> Value:
        return self._effects(Scope(scope.path, scope), "", *forms)

    def _effects(self, scope: Scope, code: str, *forms: Form) -> Value:
        for form in forms:
            if not self.frame.is_done:
                self.evaluate(form, scope)
        return Thing(code)

    def _return(self, scope: Scope, form: Form) -> Value:
        self.frame.results.append(self.evaluate(form, scope))
        self.frame.is_done = not self.frame.doubt
        return None

    def _throw(self, scope: Scope, form: Form) -> Value:
        self.throws += 1
        return None  # A check that fails here may pass with the real inputs, so the rest is still read.

    def _declare(self, scope: Scope, pattern: Form, form: Form) -> Value:
        self.bind(pattern, self.evaluate(form, scope), scope)
        return None

    def _assign(self, scope: Scope, target: Form, form: Form) -> Value:
        value = self.evaluate(form, scope)
        if target[0] == "name":
            slots: list[tuple[Scope | Thing, str]] = [(scope.holding(target[1]), target[1])]
        elif target[0] == "member" and isinstance(key := self.evaluate(target[2], scope), str):
            slots = [(one, key) for one in options(self.evaluate(target[1], scope)) if isinstance(one, Thing)]
        else:
            slots = []
        for holder, name in slots:
            self.assigned(holder, name, value, scope)
            held = holder.names if isinstance(holder, Scope) else holder.fields
            old = options(forced(held.get(name))) if self.frame.doubt else ()
            held[name] = either(
                [*(one for one in old if not isinstance(one, Thing) or one.is_known or one.made), value]
            )
        return value

    def _import(self, scope: Scope, alias: str, module: str, name: str) -> Value:
        scope.names[alias] = Lazy(partial(self.imported, scope.path, module, name))
        return None

    def _imported(self, scope: Scope, module: str, name: str) -> Value:
        return self.imported(scope.path, module, name)

    def _require(self, scope: Scope, form: Form) -> Value:
        module = self.evaluate(form, scope)
        return self.imported(scope.path, module, "*") if isinstance(module, str) else Thing()

    def _export(self, scope: Scope, name: str, form: Form) -> Value:
        is_late = form[0] in ("name", "imported")
        module = (scope.path, form[1]) if name == "*" and form[0] == "imported" and form[2] == "*" else None
        value = Lazy(partial(self.evaluate, form, scope), None, module) if is_late else self.evaluate(form, scope)
        if isinstance(exports := scope.holding("").names["exports"], Thing):
            exports.bases += [value] if name == "*" else []
            exports.fields[name] = value
        return None


_OPERATORS = {name[1:]: method for name, method in vars(Interpreter).items() if re.match("_[a-z]+$", name)}
