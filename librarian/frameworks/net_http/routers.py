"""What the calls of net/http, gorilla/mux, chi, Gin, Echo, Fiber, httprouter and Negroni do to their routers."""

import re
from collections.abc import Callable

from librarian.frameworks.net_http.objects import Applied, Function, Object, Registration, Router, flat, text_of
from librarian.frameworks.wiring.lookup import Site
from librarian.languages.semantics import words

_NAMES = {"http": "net/http", "mux": "gorilla"}
_TYPE = re.compile(
    r"(?<![\w.\]])(gin)\.(?:Engine|RouterGroup|IRoute[rs])\b|(?<![\w.\]])(echo)\.(?:Echo|Group)\b|(chi)\.(?:Router|Mux)\b"
    r"|\b(mux|httprouter)\.Router\b|(fiber)\.(?:App|Router)\b|(http)\.ServeMux\b"
)
_MAKERS = words(
    """http.NewServeMux mux.NewRouter chi.NewRouter chi.NewMux gin.New gin.Default echo.New fiber.New httprouter.New
    negroni.New negroni.Classic"""
)
VERBS = words("GET POST PUT PATCH DELETE HEAD OPTIONS CONNECT TRACE ANY ALL")
_METHOD_FIRST = words("Method MethodFunc Add Match Handle Handler HandlerFunc")
_HELPER = re.compile(r"(?:[aA]dd|[rR]egister)Route(?![rs])")
_PATTERN = re.compile(r"(?:([A-Z]+|\$\{[^{}]*\})\s+)?(?:[\w.-]+\.\w+(?=/))?(.*)", re.S)  # `GET example.com/a`


def framework_of(type_text: str) -> str:
    """Empty if the type is no router."""
    found = _TYPE.search(type_text)
    package = next(filter(None, found.groups())) if found else ""
    return _NAMES.get(package, package)


def is_routing(word: str, given: list[Object]) -> bool:
    """Whether only a router would be called so. A library may hand one over, as a value of no known type."""
    has_path = isinstance(given[0], str) and bool(re.match(r"([A-Z]+ )?(\$\{[^{}]*\})?/", given[0]))
    if word in ("Group", "Route", "Mount", "Use"):
        return has_path or (word == "Use" and isinstance(given[0], Function | Applied))
    has_handler = isinstance(given[-1], Function) or (isinstance(given[-1], Applied) and word.startswith("Handle"))
    return (
        has_path and has_handler and (word in ("Handle", "HandleFunc") or (word.upper() in VERBS and word[0].isupper()))
    )


class Routers:
    def __init__(self, run: Callable[[Function, list[Object]], Object | None]) -> None:
        self._run = run
        self._default: Router | None = None
        self.registrations: list[Registration] = []

    def default(self, place: Site) -> Router:
        self._default = self._default or Router("net/http", place)
        return self._default

    def serve(self, handler: Object, place: Site) -> None:
        """What is wrapped around a router here covers all its routes."""
        self._add(Router("", place), place, "").handler = handler

    def helper(self, word: str, given: list[Object], place: Site) -> None:
        """An application's `addRoute("/a", handler)` may only keep the route, for code that was not followed."""
        if _HELPER.match(word) and given[1:] and text_of(given[0]).startswith("/"):
            self._add(Router("net/http", place), place, text_of(given[0])).handler = given[-1]

    def function(self, name: str, given: list[Object], place: Site) -> Object | None:
        """The result of a package's function. None for one that has nothing to do with routers."""
        package, _, word = name.partition(".")
        if name in _MAKERS:
            used = [("", one) for one in flat(given)] if package == "negroni" else []
            return Router(_NAMES.get(package, package), place, used)
        if name in ("http.Handle", "http.HandleFunc"):
            return self.method(self.default(place), word, given, place)
        if name in ("http.ListenAndServe", "http.ListenAndServeTLS", "http.Serve") and given:
            self.serve(given[-1], place)
        return None

    def method(self, router: Router, word: str, given: list[Object], place: Site) -> Object | None:
        first, rest = (text_of(given[0]), given[1:]) if given else ("", [])
        if word in ("Use", "Pre", "UseFunc"):
            scope, used = (first, rest) if given and isinstance(given[0], str) else ("", given)
            for one in flat(used):
                if isinstance(one, Router):
                    self._branch(router, place, scope, [], one)
                else:
                    router.middleware.append((scope, one))
            return router
        if word == "With":
            return self._branch(router, place, "", given)
        if word in ("Route", "Group") and given:
            has_body = word == "Route" or isinstance(given[0], Function)
            group = self._branch(router, place, first if rest or not has_body else "", [] if has_body else rest)
            if has_body and isinstance(body := (rest or given)[0], Function):
                self._run(body, [group])
            return group
        if word == "UseHandler" and given:
            self._add(router, place, "").handler = given[0]
            return router
        if word in ("Path", "PathPrefix", "Methods", "Host", "NewRoute", "Name", "Schemes", "Headers", "Queries"):
            return self.refine(self._add(router, place, ""), word, given)
        return self._route(router, word, given, place) if rest else None

    def _route(self, router: Router, word: str, given: list[Object], place: Site) -> Object | None:
        methods = [word.upper()] if word.upper() in VERBS else []
        if word in _METHOD_FIRST and len(given) > 2:
            methods, given = [text_of(one).upper() for one in flat(given[:1])], given[1:]
        elif not methods and word not in ("Handle", "HandleFunc", "Mount"):
            return None
        pattern, chain = _PATTERN.fullmatch(text_of(given[0])), flat(given[1:])
        if not pattern or not chain:
            return None
        route = self._add(router, place, pattern[2])
        route.methods, route.is_prefix = [pattern[1]] if pattern[1] else methods, word == "Mount"
        route.handler = chain.pop(0 if router.framework == "echo" else -1)
        route.middleware = chain
        return router if router.framework in ("gin", "fiber") else route

    def refine(self, route: Registration, word: str, given: list[Object]) -> Object:
        """gorilla/mux describes a route by a chain of calls."""
        if word in ("Path", "PathPrefix") and given:
            route.path += text_of(given[0])
        elif word == "Methods":
            route.methods = [text_of(one).upper() for one in flat(given)]
        elif word in ("Handler", "HandlerFunc") and given:
            route.handler = given[0]
        elif word == "Subrouter":
            route.is_prefix = True
            return Router(route.router.framework or "gorilla", route.place, parents=[route])
        return route

    def _branch(
        self, router: Router, place: Site, path: str, used: list[Object], child: Router | None = None
    ) -> Router:
        group = self._add(router, place, path)
        group.middleware, group.is_prefix = flat(used), True
        child = child or Router(router.framework, place)
        child.parents.append(group)
        return child

    def _add(self, router: Router, place: Site, path: str) -> Registration:
        """Middleware covers only what is added after it, but in gorilla/mux and at Echo's root."""
        covers_all = router.framework in ("gorilla", "negroni") or (router.framework == "echo" and not router.parents)
        self.registrations.append(Registration(router, place, None if covers_all else len(router.middleware), path))
        return self.registrations[-1]
