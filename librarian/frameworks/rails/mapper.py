"""The words of Rails's router, such as `resources`, `namespace` and `get`, and the routes and names that they give."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from librarian.frameworks.rails.reading import TARGET
from librarian.frameworks.rails.scopes import Resource, Scope
from librarian.frameworks.wiring import scripts as s
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import Site
from librarian.languages.semantics import words

_VERBS = words("get post put patch delete options match")
_PLACES = words("member collection new nested")
_RESOURCE_OPTIONS = words("as controller path only except param concerns")
_BLOCKS = words("constraints defaults devise_scope as unauthenticated localized")
_SHORTHAND = re.compile(r"/?([-\w]+(?:/[-\w]+)*)/([-\w]+)")  # `get "a/b"` is for `a#b`.
_ACTIONS = (
    *(("index", "get", "collection"), ("create", "post", "collection"), ("new", "get", "new")),
    *(("edit", "get", "member"), ("show", "get", "member"), ("update", "patch put", "member")),
    ("destroy", "delete", "member"),
)
_STEPS_PER_ROUTE = 20  # So that loops within loops give no more than 25,000.


class Drawn(NamedTuple):
    methods: list[str]
    url: str  # As Rails writes it.
    controller: str  # Such as `admin/posts`. Empty for a redirect or a Rack application.
    action: str
    name: str
    scope: Scope
    site: Site
    mounts: str = ""  # The constant that is mounted here.


class Mapper:
    def __init__(self, within: Callable[..., None], spend: Callable[[int], bool]) -> None:
        self._within, self._spend = within, spend  # The interpreter's: to run a block in a scope, and to count steps.
        self._routes: list[Drawn] = []
        self._concerns: dict[str, Any] = {}
        self._names: set[tuple[str, str]] = set()

    def mounted(self) -> list[Drawn]:
        """All the routes, with those of the repository's own engines under the path that they are mounted at."""
        engines = {one.scope.engine for one in self._routes if one.scope.engine}
        mounts = {one.mounts: one for one in reversed(self._routes) if one.mounts in engines}
        found = []
        for route in self._routes:
            if mount := mounts.get(route.scope.engine):
                places = ((mount.site.path, mount.site.line), *route.scope.places)
                scope = route.scope._replace(layers=mount.scope.layers + route.scope.layers, places=places)
                route = route._replace(url=f"{mount.url}/{route.url}", scope=scope)
            found += [] if route.mounts in engines else [route]
        return found

    def apply(self, scope: Scope, called: s.Called) -> None:
        name, options, first = called.name, dict(scope.common) | called.named, called.argument(0)
        called = called._replace(named=options)
        if name in _VERBS:
            self._match(scope, called.given, options | ({} if name == "match" else {"via": name}), called.site)
        elif name == "root":
            if scope.level == "resources" and scope.resource:
                scope = scope.under(scope.resource.path)._replace(level="root")
            target = {"to": first} if first else {}
            self._match(scope, ["/"], {"as": "root", "via": "get"} | target | options, called.site)
        elif name in ("resources", "resource"):
            for each in s.texts(called.given):
                self._resources(scope, each, called)
        elif name == "mount":
            self._mount(scope, called)
        elif name == "concern":
            self._concerns[s.as_text(first)] = called.block or called.argument(1)
        elif name == "concerns":
            self._use(scope, called.given, options)
        elif name == "devise_for":
            self._devise(scope, called)
        elif inner := _inner(scope, called):
            self._within(inner, called.block, inner)

    def _use(self, scope: Scope, names: Any, options: dict[str, Any]) -> None:
        for name in s.texts(names):
            self._within(scope, self._concerns.get(name), options)

    def _resources(self, scope: Scope, name: str, called: s.Called) -> None:
        options = dict(called.named)
        if options.get("shallow"):
            scope = scope._replace(is_shallow=True)
        scope = scope.nested().merged({key: one for key, one in options.items() if key not in _RESOURCE_OPTIONS})
        limits = options if options.keys() & {"only", "except"} else scope.options
        resource = Resource.of(name, called.name == "resource", scope.is_shallow, options)
        scope = scope._replace(level=called.name, resource=resource, controller=resource.controller)
        self._within(scope, called.block)
        self._use(scope, options.get("concerns"), {})
        only = None if s.is_unknown(limits.get("only")) else limits.get("only")
        for action, verbs, place in _ACTIONS[resource.is_single :]:
            if (only is None or action in s.texts(only)) and action not in s.texts(limits.get("except")):
                self._add(scope.at(place), s.Symbol(action), {"via": verbs.split()}, called.site)

    def _match(self, scope: Scope, paths: list[Any], options: dict[str, Any], site: Site) -> None:
        if (target := options.get(TARGET)) is not None:
            is_part = isinstance(target, str) and "#" not in target
            key = "action" if isinstance(target, s.Symbol) else "controller" if is_part else "to"
            options = options | {key: target}
        if options.get("on") in ("member", "collection", "new"):
            scope = scope.at(options["on"])
        else:
            scope = scope.at("member") if scope.level == "resource" else scope.nested()
        for path in paths:
            self._add(scope, path if isinstance(path, str) else s.as_text(path), options, site)

    def _add(self, scope: Scope, path: str, own: dict[str, Any], site: Site) -> None:
        options = dict(scope.options) | own
        word = path if re.fullmatch(r"[-\w/]+", path) else ""
        controller = s.as_text(own.get("controller")) or scope.controller
        action = s.as_text(options.get("action")) or ("" if "/" in word else word.replace("-", "_"))
        target, is_symbol = options.get("to"), isinstance(path, s.Symbol)
        if isinstance(target, str):
            named, _, action = target.rpartition("#")
            controller = named or controller
        elif (
            target is None
            and not options.get("action")
            and (short := _SHORTHAND.fullmatch(path.removesuffix("(.:format)")))
        ):
            controller, action = (one.replace("-", "_") for one in short.groups())
        if not isinstance(target, str | None) or ":controller" in path:
            controller = ""
        elif not controller.startswith("/"):
            controller = f"{scope.module}/{controller}"
        if is_symbol:
            path = s.as_text(own["path"]) if own.get("path") is not None else scope.segment(path)
        if options.get("format") is True and ":format" not in path:
            path = f"{path}.:format"
        given = s.as_text(own["as"]) if "as" in own else None
        name = "" if own.get("as", True) in (None, False) else scope.route_name(given, word)
        name = "" if (scope.engine, name) in self._names and "as" not in own else name
        self._names.add((scope.engine, name))
        methods = s.texts(options.get("via")) or ["all"]
        if self._spend(_STEPS_PER_ROUTE * len(methods)):
            self._routes.append(
                Drawn(methods, f"{scope.path}/{path}", controller.strip("/"), action, name, scope, site)
            )

    def _mount(self, scope: Scope, called: s.Called) -> None:
        """`mount App, at: "/a"`, or `mount App => "/a"`."""
        app, path = s.as_text(called.argument(0)), called.named.get("at", called.named.get(TARGET))
        url, name = f"{scope.path}/{s.as_text(path)}", s.as_text(called.named.get("as"))
        self._routes.append(Drawn(["all"], url, "", "", name, scope, called.site, app[2:-1]))

    def _devise(self, scope: Scope, called: s.Called) -> None:
        """The model says which of Devise's parts are on, but one that is given a controller surely is."""
        options = called.named
        own = {key: s.as_text(one) for key, one in s.as_table(options.get("controllers")).items()}
        for name in s.texts(called.given):
            resource = Resource.of(name, False, False, options)
            inner = scope.under(resource.path)._replace(level="")
            for part, verb, pieces, action, route in _devise_routes():
                is_on = part in s.texts(options.get("only", part)) and {part, "all"}.isdisjoint(
                    s.texts(options.get("skip"))
                )
                if part in own and is_on:
                    renamed = dict(scope.path_names) | s.as_table(options.get("path_names"))
                    path = "/".join(s.as_text(renamed.get(one, "" if one == "registration" else one)) for one in pieces)
                    given = {"via": verb, "to": f"{own[part]}#{action}", "as": route.format(resource.singular)}
                    self._add(inner, f"/{path}", given, called.site)


def _devise_routes() -> Iterator[tuple[str, str, list[str], str, str]]:
    """Each one's part, verb, path, action and name."""
    yield "sessions", "get", ["sign_in"], "new", "new_{}_session"
    yield "sessions", "post", ["sign_in"], "create", "{}_session"
    yield "sessions", "delete", ["sign_out"], "destroy", "destroy_{}_session"
    yield "registrations", "get", ["registration", "cancel"], "cancel", "cancel_{}_registration"
    yield "registrations", "delete", ["registration"], "destroy", "{}_registration"
    for part in sorted(words("registration password confirmation unlock")):
        yield f"{part}s", "get", [part, "sign_up" if part == "registration" else "new"], "new", f"new_{{}}_{part}"
        yield f"{part}s", "post", [part], "create", f"{{}}_{part}"
        if part in ("registration", "password"):
            yield f"{part}s", "get", [part, "edit"], "edit", f"edit_{{}}_{part}"
            yield from ((f"{part}s", verb, [part], "update", f"{{}}_{part}") for verb in ("patch", "put"))
        else:
            yield f"{part}s", "get", [part], "show", f"{{}}_{part}"


def _inner(scope: Scope, called: s.Called) -> Scope | None:
    """The scope of a call's block. None where the block holds no routes, as that of `direct` does not."""
    name, options, first = called.name, called.named, s.as_text(called.argument(0))
    if name == "scope":
        path = "/".join(s.as_text(one) for each in called.given for one in s.as_list(each))
        return scope.merged(options | {"path": path} if called.given else options)._replace(common={})
    if name == "namespace":
        path, prefix = options.get("path", first), options.get("as", first)
        defaults = {"module": first, "path": path, "as": prefix, "shallow_path": path, "shallow_prefix": prefix}
        return scope.nested().merged(defaults | options)._replace(common={})
    if name in _PLACES:
        return scope.nested() if name == "nested" else scope.at(name)
    if name in ("controller", "shallow"):
        return scope.merged({name: first or True})
    if name == "with_options":
        return scope._replace(common=options)
    if name in ("authenticate", "authenticated"):
        return scope._replace(layers=(*scope.layers, Layer(called.site, f"{name}({first})" if first else name)))
    if name == "constraints" and (checker := re.match(r"\$\{([A-Z][\w:]*)", first)):
        return scope._replace(layers=(*scope.layers, Layer(called.site, checker[1])))
    return scope if name in _BLOCKS else None
