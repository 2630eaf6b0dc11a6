"""Runs what declares Laravel's routes: `bootstrap/app.php`, the service providers, and the files that they load."""

import re
from typing import Any, NamedTuple

from librarian.frameworks.laravel.application import Application, Php
from librarian.frameworks.laravel.declared import Declared, Group
from librarian.frameworks.laravel.middleware import Middleware
from librarian.frameworks.wiring import scripts as s
from librarian.frameworks.wiring.lookup import Site
from librarian.languages.semantics import words

_DECLARES = r"\bRoute::|withRouting\(|loadRoutesFrom\(|\brouter->|\bAuth::routes\(|\$middlewareGroups\b"
_FACADES = ("Route", "Illuminate\\Support\\Facades\\Route")
_ROUTER = re.compile(r"""(?:[$.>]router|['"]router['"][\])]|Router::class\))$""")
_ROUTE_FILE = re.compile(r"(?i)(?:^|/)routes(?:/|\.php$)")
_VERBS = words("get post put patch delete options any")
_RESOURCES = words("resource apiResource singleton apiSingleton")
_ATTRIBUTES = words("prefix name as namespace controller domain middleware withoutMiddleware")
_STEPS_PER_ROUTE = 20  # So that loops within loops give no more than 25,000.
# The routes of laravel/ui's `Auth::routes()`: the option that turns each on, its method, path, action and name.
_AUTH = """login GET login Login@showLoginForm login, login POST login Login@login,
    logout POST logout Login@logout logout,
    register GET register Register@showRegistrationForm register, register POST register Register@register,
    reset GET password/reset ForgotPassword@showLinkRequestForm password.request,
    reset POST password/email ForgotPassword@sendResetLinkEmail password.email,
    reset GET password/reset/{token} ResetPassword@showResetForm password.reset,
    reset POST password/reset ResetPassword@reset password.update,
    confirm GET password/confirm ConfirmPassword@showConfirmForm password.confirm,
    confirm POST password/confirm ConfirmPassword@confirm,
    verify GET email/verify Verification@show verification.notice,
    verify GET email/verify/{id}/{hash} Verification@verify verification.verify,
    verify POST email/resend Verification@resend verification.resend"""


class _Pending(NamedTuple):
    """The router, with the attributes that a chain of calls has given it."""

    group: Group


class Router(Php):
    def __init__(self, application: Application) -> None:
        super().__init__(application)
        self.middleware = Middleware(application)
        self._declared: dict[str, list[Declared]] = {}  # By the file that was run first.
        self._current: list[Declared] = []
        self._group = Group()
        self._loaded: set[str] = set()
        self._macros: dict[str, Any] = {}
        self._paths: list[str] = []

    def routes(self) -> list[Declared]:
        """A file of routes that nothing is seen to load is run by itself, as its package's provider would."""
        self._paths = self.application.holding(_DECLARES)
        self.application.load(self._paths)
        starts = [path for path in self._paths if path.endswith(("Provider.php", "Kernel.php", "bootstrap/app.php"))]
        for path in dict.fromkeys([*starts, *filter(_ROUTE_FILE.search, self._paths)]):
            if path not in self._loaded:
                self._current = self._declared[path] = []
                self._group = Group("api" if f"/{path}".endswith("/routes/api.php") and not starts else "")
                variables = self.members(path)
                self.middleware.read_kernel(variables)
                for name in ("register()", "boot()", "map()"):
                    self.invoke(variables.get(name))
        declared = (one for path, found in self._declared.items() if path not in self._loaded for one in found)
        return [route for one in declared for route in one.routes()]

    def call(self, called: s.Called) -> Any:
        name, holder, first = called.name, called.holder, called.argument(0)
        if isinstance(holder, Declared):
            holder.chain(called)
            return holder
        if isinstance(holder, _Pending):
            return self._route(holder.group, called)
        if isinstance(holder, Middleware):
            return holder.configure(called)
        if self._is_router(holder):
            return self._route(self._group, called)
        if name in ("require", "loadRoutesFrom"):
            self._within(self._group, s.as_text(first), called)
        elif name == "withRouting":
            self._with_routing(called)
        elif name == "withMiddleware":
            self.invoke(first, [self.middleware])
        elif name in ("routes", "booted", "booting") and isinstance(first, s.Closure):
            self.invoke(first)
        elif name == "routes" and isinstance(holder, str) and holder.rpartition("\\")[2] == "Auth":
            self._auth(s.as_table(first), called.site)
        elif isinstance(holder, s.Symbol) and name != "new":  # A class that declares routes in a static method.
            one = self.application.named(holder, called.site.path)
            if one and one.path in self._paths and one.path != called.site.path:
                return self.invoke(self.members(one.path).get(f"{name}()"), called.given)
        return super().call(called)

    def _is_router(self, holder: Any) -> bool:
        if isinstance(holder, s.Unknown) and _ROUTER.search(holder.code):  # Other frameworks have one too.
            return any(map(self.application.project.folders_using, ("laravel/*", "illuminate/*")))
        return isinstance(holder, s.Symbol) and holder in _FACADES

    def _route(self, group: Group, called: s.Called) -> Any:
        name, first, site = called.name, called.argument(0, "uri"), called.site
        if name in _ATTRIBUTES:
            return _Pending(group.merged({name: s.texts(called.given) if "iddleware" in name else first}, site))
        if name in _VERBS:
            return self._add([name], first, called.argument(1, "action"), group, site)
        if name in ("match", "addRoute"):
            return self._add(s.texts(first), called.argument(1, "uri"), called.argument(2, "action"), group, site)
        if name == "fallback":
            return self._add(["get"], "{fallbackPlaceholder}", first, group, site)
        if name in ("view", "inertia", "redirect", "permanentRedirect", "livewire"):
            component = called.argument(1) if isinstance(called.argument(1), s.Symbol) else None
            return self._add(["any" if "edirect" in name else "get"], first, component, group, site)
        if name in _RESOURCES:
            return self._resource(name, first, called.argument(1), group, called.argument(2), site)
        if name.removesuffix("s") in _RESOURCES:
            for path, controller in s.as_table(first).items():
                self._resource(name[:-1], path, controller, group, called.argument(1), site)
        elif name == "group":
            *attributes, body = [*called.given, *called.named.values()] or [None]
            for one in s.as_list(body):
                self._within(group.merged(s.as_table(attributes[0] if attributes else None), site), one, called)
        elif name == "macro":
            self._macros[s.as_text(first)] = called.argument(1)
        elif name in self._macros:
            self._within(group, self._macros[name], called, called.given)
        else:
            self.middleware.configure(called)
        return _Pending(group)

    def _add(self, methods: list[str], path: Any, action: Any, group: Group, site: Site) -> Declared:
        options = s.as_table(action)
        action = options.get("uses", options.get(0)) if options else action
        group = group.merged({key: options.get(key) for key in ("as", "middleware", "domain")}, site)
        return self._keep(Declared("route", methods, s.as_text(path), action, group, site, {}, "as" in options))

    def _resource(self, kind: str, path: Any, controller: Any, group: Group, given: Any, site: Site) -> Declared:
        options = dict(s.as_table(given))
        prefix = f"{s.as_text(options['as'])}." if options.get("as") else ""
        group = group.merged({"as": prefix, "middleware": options.get("middleware")}, site)
        return self._keep(Declared(kind, [], s.as_text(path), controller, group, site, options))

    def _keep(self, declared: Declared) -> Declared:
        self._current += [declared] if self.spend(_STEPS_PER_ROUTE) else []
        return declared

    def _within(self, group: Group, body: Any, called: s.Called, given: list[Any] | None = None) -> None:
        """Runs a closure, or the file at a path."""
        outer, site = self._group, called.site
        if isinstance(body, s.Closure):
            self._group = group
            self.invoke(body, [s.Unknown("$router")] if given is None else given)
        elif self.spend(100):
            path = self.application.file(s.as_text(body), site.path) or ""
            if path not in (site.path, *dict(group.places)) and (path in self._paths or _ROUTE_FILE.search(path)):
                self._loaded.add(path)
                self._group = group._replace(places=(*group.places, (site.path, site.line)))
                self.run(self.application.program(path), path, called.variables if called.name == "require" else None)
        self._group = outer

    def _with_routing(self, called: s.Called) -> None:
        named = called.named
        for name, prefix in (("api", named.get("apiPrefix", "api")), ("web", "")):
            for path in s.as_list(named.get(name)):
                self._within(Group().merged({"prefix": prefix, "middleware": name}, called.site), path, called)
        for closure in (called.argument(0, "using"), named.get("then")):
            self.invoke(closure)

    def _auth(self, options: dict[Any, Any], site: Site) -> None:
        group = self._group if self._group.namespace else self._group._replace(namespace="App\\Http\\Controllers")
        for option, method, path, action, *name in map(str.split, _AUTH.split(",")):
            if options.get(option, option != "verify"):
                given = {"uses": "Auth\\" + action.replace("@", "Controller@")} | dict.fromkeys(
                    ["as"] * len(name), *name
                )
                self._add([method], path, given, group, site)
