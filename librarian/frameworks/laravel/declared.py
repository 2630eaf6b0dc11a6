"""Laravel's routes as they are declared: groups, single routes, and resources with the routes that they stand for."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from librarian.frameworks.wiring import scripts as s
from librarian.frameworks.wiring.inflection import singular
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import Site

# Each action's methods, whether it is of one item, and how its path ends.
_ACTIONS = {
    "index": ("GET", False, ""),
    "create": ("GET", False, "create"),
    "store": ("POST", False, ""),
    "show": ("GET", True, ""),
    "edit": ("GET", True, "edit"),
    "update": ("PUT PATCH", True, ""),
    "destroy": ("DELETE", True, ""),
}


class Group(NamedTuple):
    prefix: str = ""
    name: str = ""
    namespace: str = ""
    controller: str = ""
    domain: str = ""
    layers: tuple[Layer, ...] = ()
    without: tuple[str, ...] = ()
    places: tuple[tuple[str, int], ...] = ()  # Of the calls that load this file.

    def merged(self, given: dict[Any, Any], site: Site) -> "Group":
        """With the attributes of a group or a route inside it."""
        namespace = s.as_text(given.get("namespace"))
        outer = "" if namespace.startswith("\\") else self.namespace
        return self._replace(
            prefix=f"{self.prefix}/{s.as_text(given.get('prefix'))}",
            name=self.name + s.as_text(given.get("as", given.get("name"))),
            namespace=f"{outer}\\{namespace.strip(chr(92))}".strip("\\"),
            controller=s.as_text(given.get("controller")) or self.controller,
            domain=s.as_text(given.get("domain")) or self.domain,
            layers=(*self.layers, *(Layer(site, one) for one in s.texts(given.get("middleware")))),
            without=(*self.without, *s.texts(given.get("withoutMiddleware", given.get("excluded_middleware")))),
        )


@dataclass
class Declared:
    """The calls that are chained to a route change it."""

    kind: str  # `route`, or the word that declares a resource.
    methods: list[str]
    path: str
    action: Any
    group: Group
    site: Site
    options: dict[Any, Any] = field(default_factory=dict)
    is_named: bool = False

    def chain(self, called: s.Called) -> None:
        name, first, listed = called.name, called.argument(0), s.texts(called.given)
        if name in ("middleware", "withoutMiddleware", "domain"):
            self.group = self.group.merged({name: first if name == "domain" else listed}, called.site)
        elif name == "can":
            self.group = self.group.merged({"middleware": f"can:{','.join(listed)}"}, called.site)
        elif self.kind == "route" and name == "name":
            self.group, self.is_named = self.group.merged({"as": first}, called.site), True
        elif self.kind == "route" and name == "prefix":
            self.group = self.group._replace(prefix=f"{s.as_text(first)}/{self.group.prefix}")
        elif self.kind == "route" and name == "uses":
            self.action = first
        elif name in ("name", "parameter", "middlewareFor"):
            table = s.as_table(self.options.get(f"{name}s"))
            self.options[f"{name}s"] = table | dict.fromkeys(s.texts(first), called.argument(1))
        else:
            self.options[name] = listed if name in ("only", "except") else True if first is None else first

    def routes(self) -> Iterator["Declared"]:
        if self.kind == "route":
            yield self
            return
        folder, _, whole = self.path.strip("/").rpartition("/")
        *parents, last = whole.split(".")
        names = self.options.get("names")
        for action in self._actions():
            methods, is_item, ending = _ACTIONS[action]
            is_shallow = is_item and self.options.get("shallow")
            pieces = [] if is_shallow else [f"{one}/{self._parameter(one)}" for one in parents]
            pieces += [last, self._parameter(last) if is_item and "ingleton" not in self.kind else "", ending]
            start = names if isinstance(names, str) else last if is_shallow else whole
            name = s.as_text(s.as_table(names).get(action)) or f"{start}.{action}"
            layers = s.as_table(self.options.get("middlewareFors")).get(action)
            group = self.group.merged({"as": name, "middleware": layers}, self.site)
            target = f"{s.as_text(self.action)}@{action}"
            path = "/".join([folder, *pieces])
            yield replace(self, methods=methods.split(), path=path, action=target, group=group, is_named=True)

    def _actions(self) -> list[str]:
        options, absent = self.options, s.texts(self.options.get("except"))
        absent += ["create", "edit"] if self.kind.startswith("api") else []
        if "ingleton" in self.kind:
            absent += ["index"] if options.get("creatable") else ["index", "create", "store"]
            absent += [] if options.get("creatable") or options.get("destroyable") else ["destroy"]
        return [one for one in _ACTIONS if one not in absent and one in s.texts(options.get("only", one))]

    def _parameter(self, name: str) -> str:
        given = s.as_text(s.as_table(self.options.get("parameters")).get(name))
        return "{" + (given or singular(name.replace("-", "_"), wider=True)) + "}"
