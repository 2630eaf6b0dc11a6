"""What the blocks round a Rails route give it: a path, a module, a controller and a prefix for its name."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from librarian.frameworks.wiring.inflection import plural, singular
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.scripts import as_table, as_text
from librarian.languages.semantics import words

_CANONICAL = words("index create new show update destroy")  # Actions that add nothing to a resource's path or name.
_INHERITED = words("only except via to action format")
_NONE: Mapping[str, Any] = MappingProxyType({})


class Resource(NamedTuple):
    path: str
    controller: str
    singular: str
    collection: str  # Its name.
    parameter: str
    is_single: bool
    is_shallow: bool

    @staticmethod
    def of(name: str, is_single: bool, is_shallow: bool, options: dict[str, Any]) -> "Resource":
        called, path = as_text(options.get("as")) or name, options.get("path")
        one = called if is_single else singular(called)
        return Resource(
            name if path is None else as_text(path),
            as_text(options.get("controller")) or (plural(name) if is_single else name),
            one,
            f"{called}_index" if one == called and not is_single else called,
            as_text(options.get("param")) or "id",
            is_single,
            is_shallow and not is_single,
        )


class Scope(NamedTuple):
    engine: str = ""
    path: str = ""
    prefix: str = ""  # Of names.
    module: str = ""
    controller: str = ""
    shallow_path: str = ""
    shallow_prefix: str = ""
    is_shallow: bool = False
    level: str = ""  # The word whose block this is, for those that concern a resource.
    resource: Resource | None = None
    path_names: Mapping[str, Any] = _NONE
    options: Mapping[str, Any] = _NONE  # That the routes inside inherit.
    common: Mapping[str, Any] = _NONE  # Of `with_options`, which adds them to each call.
    layers: tuple[Layer, ...] = ()
    places: tuple[tuple[str, int], ...] = ()  # Of the calls that draw or mount this file.

    def under(self, path: str) -> "Scope":
        return self._replace(path=f"{self.path}/{path}")

    def merged(self, options: dict[str, Any]) -> "Scope":
        """Within `scope(**options)`."""
        outer = {} if self.level == "nested" else options

        def longer(start: str, glue: str, key: str, default: Any = None) -> str:
            return glue.join(filter(None, [start, as_text(options.get(key, default))]))

        return self._replace(
            path=longer(self.path, "/", "path"),
            prefix=longer(self.prefix, "_", "as"),
            module=longer(self.module, "/", "module"),
            controller=as_text(options.get("controller")) or self.controller,
            shallow_path=longer(self.shallow_path, "/", "shallow_path", outer.get("path")),
            shallow_prefix=longer(self.shallow_prefix, "_", "shallow_prefix", outer.get("as")),
            is_shallow=bool(options.get("shallow", self.is_shallow)),
            path_names={**self.path_names, **as_table(options.get("path_names"))},
            options=dict(self.options) | {key: one for key, one in options.items() if key in _INHERITED},
        )

    def at(self, place: str) -> "Scope":
        """Within `member`, `collection` or `new`."""
        if not (resource := self.resource):
            return self
        scope = self._shallow() if place == "member" else self
        parameter = "" if resource.is_single else f":{resource.parameter}"
        ending = {"member": parameter, "new": as_text(self.path_names.get("new", "new"))}.get(place, "")
        return scope.under(f"{resource.path}/{ending}")._replace(level=place)

    def nested(self) -> "Scope":
        """Under one of the resource's members, if this is directly within a resource."""
        if not (resource := self.resource) or self.level not in ("resource", "resources"):
            return self
        parameter = "" if resource.is_single else f":{resource.singular}_{resource.parameter}"
        scope = self._shallow().under(f"{resource.path}/{parameter}")
        return scope._replace(level="nested").merged({"as": resource.singular})

    def _shallow(self) -> "Scope":
        is_shallow = self.resource and self.resource.is_shallow
        return self._replace(path=self.shallow_path, prefix=self.shallow_prefix) if is_shallow else self

    def _is_canonical(self, action: str) -> bool:
        return action in _CANONICAL and self.level in ("member", "collection", "new")

    def segment(self, action: str) -> str:
        return "" if self._is_canonical(action) else as_text(self.path_names.get(action, action))

    def route_name(self, given: str | None, action: str) -> str:
        if self.resource and given is None and not action:
            return ""
        implied = "" if self._is_canonical(action) else action
        own = re.sub(r"[-/]", "_", (implied if given is None else given).strip("/"))
        one, many = (self.resource.singular, self.resource.collection) if self.resource else ("", "")
        pieces = {
            "nested": [self.prefix, own],
            "collection": [own, self.prefix, many],
            "new": [own, "new", self.prefix, one],
            "member": [own, self.prefix, one],
            "root": [self.prefix, many, own],
        }.get(self.level, [self.prefix, one, own])
        name = "_".join(filter(None, pieces))
        return name if re.match(r"[A-Za-z_]", name) else ""
