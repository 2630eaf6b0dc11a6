"""Finds the classes behind the names of a route's middleware, and the middleware that its controller adds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from librarian.frameworks.laravel.application import Application, Php
from librarian.frameworks.wiring import scripts as s
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import Entity, Site
from librarian.languages.semantics import words

_EVERY_ROUTE = "*"
# Those of Laravel, Sanctum, Passport and Spatie's permissions that control access, by alias and by class.
_GUARDS = words(
    """auth auth.basic can signed verified password.confirm abilities ability scope scopes role permission
    role_or_permission Authenticate AuthenticateWithBasicAuth Authorize EnsureEmailIsVerified RequirePassword
    ValidateSignature CheckAbilities CheckForAnyAbility CheckScopes CheckForAnyScope CheckClientCredentials
    RoleMiddleware PermissionMiddleware RoleOrPermissionMiddleware"""
)
_NO_GUARDS = re.compile(r"guest$|auth\.session$|(?:Illuminate|Laravel)\\")
_MAX_NAMES = 200  # For one route, as groups can hold groups.


class Middleware:
    def __init__(self, application: Application) -> None:
        self._application, self._lookup = application, application.lookup
        self._aliases: dict[str, str] = {}
        self._groups: dict[str, list[str]] = defaultdict(list)
        self._added: dict[str, list[_Added]] = {}

    def read_kernel(self, members: s.Variables) -> None:
        if "this.middlewareGroups" in members:
            for name in ("this.routeMiddleware", "this.middlewareAliases"):
                self._alias(members.get(name))
            groups = s.as_table(members["this.middlewareGroups"]) | {_EVERY_ROUTE: members.get("this.middleware")}
            self._groups.update({name: s.texts(listed) for name, listed in groups.items()})

    def _alias(self, table: Any) -> None:
        self._aliases |= {name: s.as_text(one) for name, one in s.as_table(table).items()}

    def configure(self, called: s.Called) -> "Middleware":
        """A call on the router, or on what `withMiddleware` is given."""
        name, first = called.name, called.argument(0)
        if name in ("alias", "aliasMiddleware"):
            self._alias(first if name == "alias" else {s.as_text(first): called.argument(1)})
        elif name in ("web", "api"):
            self._groups[name] += s.texts([called.named.get("prepend"), called.argument(0, "append")])
        elif name in ("use", "append", "prepend"):
            self._groups[_EVERY_ROUTE] += s.texts(first)
        elif name == "group" or name.endswith(("ToGroup", "middlewareGroup")):
            self._groups[s.as_text(first)] += s.texts(called.argument(1, "middleware"))
        return self

    def layers(self, given: Iterable[Layer], without: Iterable[str], site: Site) -> list[Layer]:
        left_out = {
            self._aliases.get(one.written, one.written) for one in self._spread(Layer(site, x) for x in without)
        }
        spread = self._spread([Layer(site, _EVERY_ROUTE), *given])
        kept = (one for one in spread if self._aliases.get(one.written, one.written) not in left_out)
        return [layer for one in kept if (layer := self._found(one))]

    def _spread(self, layers: Iterable[Layer]) -> Iterator[Layer]:
        """Each group is followed by what it holds."""
        pending, seen = list(layers)[::-1], set[str]()
        while pending and len(seen) < _MAX_NAMES:
            if (layer := pending.pop()).written not in seen:
                seen.add(layer.written)
                pending += [Layer(layer.site, one) for one in reversed(self._groups.get(layer.written, ()))]
                yield layer

    def _found(self, layer: Layer) -> Layer | None:
        name, colon, arguments = layer.written.partition(":")
        full = self._aliases.get(name, name)
        short = name.rpartition("\\")[2]
        layer = layer._replace(written=short + colon + re.sub(r"\b\w+\\", "", arguments))
        if entity := self._application.named(full, layer.site.path):
            is_known = name == "auth" or not _GUARDS.isdisjoint(self._lookup.base_names(entity.id))
            handle = self._application.methods(entity.id).get("handle", entity)
            return layer._replace(id=handle.id, is_guard=True if is_known else False if name == "guest" else None)
        if short in _GUARDS or full.rpartition("\\")[2] in _GUARDS:
            return layer._replace(is_guard=True)
        if name == _EVERY_ROUTE or (name == full and _NO_GUARDS.match(full) and "\\" in full):
            return None  # Laravel's own plumbing is on every route.
        return layer._replace(is_guard=False) if name in self._groups or _NO_GUARDS.match(full) else layer

    @cached_property
    def _adding(self) -> set[str]:
        paths = self._application.holding(r"this->(middleware|authorizeResource)\(|static function middleware\(")
        self._application.load(paths)
        return set(paths)

    def of_controller(self, controller: Entity, action: str) -> Iterator[Layer]:
        for id in self._lookup.lineage(controller.id)[::-1]:
            if (path := id.partition("::")[0]) in self._adding and path not in self._added:
                self._added[path] = _Controller(self._application).added(path)
            for one in self._added.get(path, ()):
                if (not one.only or action in one.only) and action not in one.others:
                    yield from (Layer(one.site, name) for name in one.names)


@dataclass
class _Added:
    names: list[str]
    site: Site
    only: list[str]
    others: list[str]


class _Controller(Php):
    """Runs a controller's constructor, and its static `middleware`."""

    def added(self, path: str) -> list[_Added]:
        self._added: list[_Added] = []
        members = self.members(path)
        self.invoke(members.get("__construct()"))
        if isinstance(method := members.get("middleware()"), s.Closure):
            line = method.function.line
            site = Site(path, line, line, path, "route", "", "", "", "", False, {})
            self._added.insert(0, _Added(s.texts(self.invoke(method)), site, [], []))
        return self._added

    def call(self, called: s.Called) -> Any:
        name, holder = called.name, called.holder
        if isinstance(holder, _Added) and name in ("only", "except"):
            (holder.only if name == "only" else holder.others).extend(s.texts(called.given))
            return holder
        is_new = name == "new" and str(holder).endswith("Controllers\\Middleware")
        if not is_new and not (name in ("middleware", "authorizeResource") and holder == s.Unknown("$this")):
            return super().call(called)
        options = {"only": called.argument(1, "only"), "except": called.argument(2, "except")}
        options = options if is_new else s.as_table(called.argument(1))
        names = s.texts(called.argument(0, "middleware"))
        if name == "authorizeResource":
            names, options = ["can"], {"only": ["index", "show", "create", "store", "edit", "update", "destroy"]}
        self._added.append(_Added(names, called.site, s.texts(options.get("only")), s.texts(options.get("except"))))
        return self._added[-1]
