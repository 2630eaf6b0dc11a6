"""Interprets the code that builds routers, and records what each is given, in order."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from librarian.frameworks.express.plugins import Plugins
from librarian.frameworks.javascript.program import Program
from librarian.frameworks.javascript.values import (
    Call,
    Closure,
    Place,
    Thing,
    Value,
    is_record,
    items,
    options,
    settled,
    things,
)
from librarian.frameworks.wiring.methods import ANY
from librarian.frameworks.wiring.project import Project
from librarian.languages.semantics import words

# By origin. A type's origin is that of a call of it.
_MADE = {
    "express": re.compile(r"(?:express(?:\.(?:Router|Express|Application|IRouter))?|express-promise-router)\(\)"),
    "koa": re.compile(r"(?:koa|@koa/router|koa-router)(?:\.Router)?\(\)"),
    "hono": re.compile(r"(?:hono(?:/\w+)?\.Hono|@hono/zod-openapi\.OpenAPIHono)\(\)"),
    "fastify": re.compile(r"fastify(?:\.(?:[fF]astify|FastifyInstance))?\(\)"),
}
_NAMED = re.compile(r"(?:.*\.)?(?:app|server|fastify|routes?|\w*[rR]outer)")
_METHODS = {one: one.upper() for one in words("get post put patch delete head options")} | {"del": "DELETE", "all": ANY}
_HOOKS = ("onRequest", "preParsing", "preValidation", "preHandler")
_CHAINED = words("withTypeProvider onError notFound param set decorate setErrorHandler")
_PATH = re.compile(r"[/*]|\$\{|$")


class Given(NamedTuple):
    value: Value
    written: str


class Entry(NamedTuple):
    methods: list[str]  # Empty for middleware and mounts.
    paths: list[str]
    given: list[Given]
    place: Place
    explored: Place | None


@dataclass(eq=False, slots=True, kw_only=True)
class Router(Thing):
    framework: str
    place: Place | None = None  # None where it was made elsewhere.
    prefix: str = ""
    is_global: bool = False
    is_one_path: bool = False  # Express's `route("/a")`.
    shares: "Router | None" = None  # Hono's `basePath` gives a view of the same routes.
    entries: list[Entry] = field(default_factory=list)


class Routers:
    def __init__(self, project: Project) -> None:
        self.program = Program(project, self._watch)
        self._plugins = Plugins(project, self.program, self._branch)
        self.found: dict[Thing, Router] = {}  # By the value that stands for each.
        self.handlers: set[Place] = set()

    def _watch(self, callee: Thing, call: Call) -> Value:
        if callee.origin in ("fastify-plugin", "fastify-plugin.fastifyPlugin"):
            return Thing(call.code, "fastify-plugin()", made=call, is_known=True)
        if framework := _framework(f"{callee.origin}()"):
            prefix = settled(self.program.field(call.argument(0), "prefix"))
            return self._new(Router(call.code, framework=framework, place=call.place, prefix="".join(prefix[:1])))
        router = self._router(callee.holder, call) if callee.holder else None
        return self._add(router, call) if router else None

    def _new(self, router: Router) -> Router:
        self.found[router] = router
        return router

    def _router(self, holder: Thing, call: Call) -> Router | None:
        if holder not in self.found:
            framework = _framework(holder.origin)
            is_named = _NAMED.fullmatch(call.receiver) and not holder.is_known and not holder.origin.endswith(")")
            is_plugin = holder.is_open and self.program.sources.is_in(call.place.path, "fastify")
            if not framework and not ((is_named or is_plugin) and _declares(call)):
                return None
            is_fastify = is_plugin or call.receiver == "fastify"
            self.found[holder] = self._new(
                Router(
                    framework=framework or ("fastify" if is_fastify else "express"),
                    is_global=holder.origin == call.receiver,
                )
            )
        return self.found[holder]

    def router_in(self, value: Value) -> Router | None:
        """An object of a class that extends a router stands for that router."""
        return next(
            (
                self.found[x]
                for one in things(value)
                for x in (one, *one.bases)
                if isinstance(x, Thing) and x in self.found
            ),
            None,
        )

    def _add(self, router: Router, call: Call) -> Value:
        name, first, given = call.name, call.argument(0), _given(call)
        paths, rest = (settled(first), _given(call, 1)) if _is_path(first) else ([""], given)
        if name in _METHODS and router.is_one_path:
            self._enter(router, [_METHODS[name]], [""], given, call)
        elif name in _METHODS and (len(call.arguments) > 1 or router.framework == "hono"):
            self._route(router, [_METHODS[name]], call)
        elif name == "route" and router.framework == "fastify":
            self._described(router, call, [])
        elif name == "openapi":
            self._described(router, call, _given(call, 1)[:1])
        elif name == "on" and router.framework == "hono":
            self._enter(
                router, [one.upper() for one in settled(first)], settled(call.argument(1)), _given(call, 2), call
            )
        elif name == "route" and len(call.arguments) == 1:
            branch = self._new(Router(framework=router.framework, is_one_path=True))
            self._enter(router, [], settled(first), [Given(branch, "")], call)
            return branch
        elif name == "basePath":
            return self._new(
                Router(framework="hono", prefix=router.prefix + "".join(paths[:1]), shares=router.shares or router)
            )
        elif name in ("use", "route"):
            is_computed = len(call.arguments) > 1 and _is_computed_path(first, call.written[0])
            self._enter(router, [], *((settled(first), given[1:]) if is_computed else (paths, rest)), call)
        elif name == "prefix":
            router.prefix = "".join(paths[:1])
        elif name == "addHook" and first in _HOOKS:
            self._enter(router, [], [""], _given(call, 1), call)
        elif name == "register" and router.framework == "fastify":
            self._plugins.register(router, first, call.argument(1), call)
        elif name not in _CHAINED and name not in ("routes", "middleware"):
            return None
        return router

    def _enter(self, router: Router, methods: list[str], paths: list[str], given: list[Given], call: Call) -> None:
        if router.shares:
            router, paths = router.shares, [f"{router.prefix}/{one}".rstrip("/") for one in paths]
        mounted = [one._replace(value=self._mounted(one.value)) for one in given]
        router.entries.append(Entry(methods, paths, mounted, call.place, self.program.explored))
        self.handlers |= {one.value.place for one in given if methods and isinstance(one.value, Closure)}

    def _mounted(self, value: Value) -> Value:
        """The router in `mount("/a", app)` of koa-mount, under that path."""
        if not isinstance(value, Thing) or value.origin != "koa-mount()" or not value.made:
            return value
        made, branch = value.made, self._new(Router(framework="koa"))
        self._enter(branch, [], settled(made.argument(0)) if len(made.arguments) > 1 else [""], _given(made)[-1:], made)
        return branch

    def _route(self, router: Router, methods: list[str], call: Call) -> None:
        start = 1 if router.framework == "koa" and isinstance(call.argument(1), str) else 0  # After the route's name.
        first, given = call.argument(start), _given(call, start + 1)
        if router.framework == "hono" and isinstance(first, Closure) and router.entries:
            self._enter(router, methods, router.entries[-1].paths, _given(call), call)
        elif given and (paths := [one for one in map(_of_regex, settled(first)) if _PATH.match(one)]):
            if router.framework == "fastify":
                given = self._options(given[0].value, *_HOOKS, "handler") + [
                    one for one in given if not is_record(one.value)
                ]
            self._enter(router, methods, paths, given, call)

    def _options(self, record: Value, *names: str) -> list[Given]:
        return [Given(one, "") for name in names for one in items(self.program.field(record, name))]

    def _described(self, router: Router, call: Call, handler: list[Given]) -> None:
        """Fastify's `route({ .. })`, and Hono's `openapi(createRoute({ .. }), handler)`."""
        record = call.argument(0)
        record = record.made.argument(0) if isinstance(record, Thing) and record.made else record
        methods = [ANY if "${" in one else one.upper() for one in settled(self.program.field(record, "method"))]
        given = self._options(record, *_HOOKS, "middleware", "handler") + handler
        if methods and given:
            self._enter(router, methods, settled(self.program.field(record, "url", "path")), given, call)

    def _branch(self, router: Thing, prefixes: list[str], call: Call) -> Router:
        branch = self._new(Router(framework="fastify"))
        self._enter(self.found[router], [], prefixes or [""], [Given(branch, "")], call)
        return branch


def _framework(origin: str) -> str:
    return next((name for name, made in _MADE.items() if made.fullmatch(origin)), "")


def _given(call: Call, start: int = 0) -> list[Given]:
    pairs = zip(call.arguments[start:], call.written[start:], strict=False)
    return [Given(one, "" if isinstance(value, list) else written) for value, written in pairs for one in items(value)]


def _is_path(value: Value) -> bool:
    return any(isinstance(one, str) or (isinstance(one, Thing) and one.code[:1] == "/") for one in items(value))


def _is_computed_path(value: Value, written: str) -> bool:
    is_unknown = all(
        isinstance(one, Thing) and not one.is_known and not isinstance(one, Router) for one in options(value)
    )
    return is_unknown and bool(re.search(r"(?i)(?:path|prefix|url|base|root|route|endpoint)$", written))


def _of_regex(path: str) -> str:
    """A regular expression is no template, but says more than a hole."""
    return re.sub(r"^\$\{/\^?(.*?)\$?/[a-z]*\}$", lambda found: found[1].replace("\\/", "/"), path)


def _declares(call: Call) -> bool:
    """Whether a call on something unknown is a router's, and not that of a client or a cache."""
    last = items(call.arguments)[-1:]
    if call.name not in _METHODS:
        return call.name in ("use", "route", "register", "addHook", "withTypeProvider")
    is_handler = any(
        isinstance(one, Closure) or (isinstance(one, Thing) and not one.is_known and not one.is_open) for one in last
    )
    return (
        len(call.arguments) > 1
        and is_handler
        and any(one[:1] in "/*" or "}/" in one for one in settled(call.argument(0)))
    )
