"""Reads the rules that guard routes by their paths: Spring Security's filter chains, and MVC's interceptors."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from librarian.frameworks.spring.modules import module_of
from librarian.frameworks.wiring.guards import IN_DOUBT, Guards
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import Site
from librarian.frameworks.wiring.methods import ANY, http_method
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.strings import Held
from librarian.languages.facts import TYPE_KINDS
from librarian.languages.patterns import values as v
from librarian.languages.semantics import words

_MATCHERS = words("requestMatchers antMatchers mvcMatchers pathMatchers regexMatchers anyRequest anyExchange")
_SCOPES = words("securityMatcher antMatcher mvcMatcher")
_OPEN = words("permitAll anonymous")
_CLOSED = words(
    "authenticated fullyAuthenticated denyAll hasRole hasAnyRole hasAuthority hasAnyAuthority access rememberMe"
)
_MATCHER_OBJECTS = words("AntPathRequestMatcher antMatcher pattern matcher pathMatchers of asList")
_NOT_ROUTES = re.compile(r"\$\{(?:PathRequest|EndpointRequest|toH2Console|DispatcherType|CorsUtils)")
_MAX_CHAIN = 200


class Paths(NamedTuple):
    patterns: list[str]
    method: str = ANY

    def match(self, method: str, url: str) -> bool | None:
        """None where it is not known."""
        if ANY not in (method, self.method) and method != self.method:
            return False
        if any(fits(one.split("/"), url.split("/")) for one in self.patterns if "${" not in one):
            return True if self.method in (ANY, method) else self.method != "OPTIONS" and None
        return None if any("${" in one and not _NOT_ROUTES.match(one) for one in self.patterns) else False


class Chain(NamedTuple):
    site: Site
    scope: Paths | None
    rules: list[tuple[Paths, str]]  # Each with its guard, which is empty if it lets anyone in.


class Interceptor(NamedTuple):
    layer: Layer
    included: Paths
    excluded: Paths


def fits(pattern: list[str], path: list[str]) -> bool:
    """An Ant pattern, by segments. A route's parameter fits only a wildcard."""
    pattern, path = list(filter(None, pattern)), list(filter(None, path))
    reached = {0}
    for one in pattern:
        if one == "**" or one.startswith("{*"):
            reached = set(range(min(reached, default=len(path) + 1), len(path) + 1))
        else:
            start, star, end = ("*" if one.startswith("{") else one).partition("*")
            reached = {
                index + 1
                for index in reached
                if index < len(path)
                and (path[index].startswith(start) and path[index].endswith(end) if star else path[index] == one)
            }
    return len(path) in reached


class Security:
    def __init__(self, project: Project, guards: Guards) -> None:
        self._project, self._guards = project, guards
        self._chains: dict[str, list[Chain]] = defaultdict(list)
        self._interceptors: dict[str, list[Interceptor]] = defaultdict(list)
        self._related: dict[str, list[str]] = {}
        owners = {site.owner: site for site in project.sites("access_rule") if site.category == "spring"}
        for site in owners.values():
            key = site.owner.partition("::")[2]
            calls = [call for call in project.strings.written(site.path).calls if call.owner == key]
            self._interceptors[module_of(site.path)] += self._added(site, calls)
            scopes = [self._paths(site, call.positional) for call in calls if call.name in _SCOPES and _is_scope(call)]
            if rules := list(self._rules(site, calls)):
                self._chains[module_of(site.path)].append(Chain(site, next(iter(scopes), None), rules))

    def layers(self, path: str, method: str, url: str) -> Iterator[Layer]:
        modules = self._modules(module_of(path))
        chains = [chain for module in modules for chain in self._chains[module]]
        yield from _guard(chains, method, url)
        for layer, included, excluded in (one for module in modules for one in self._interceptors[module]):
            is_in, is_out = included.match(method, url), excluded.match(method, url)
            if is_in and is_out is False:
                yield layer
            elif is_in is not False and not is_out and self._guards.refuses(layer.id):
                yield layer._replace(written=layer.written + IN_DOUBT, is_guard=True)

    def _modules(self, own: str) -> list[str]:
        """A module with no filter chain has the rules of those that it uses, and of those that it is built into."""
        if own not in self._related:
            users = [own]
            for module in users:
                users += [one for one in self._users(module) if one not in users]
            ruled = sorted(
                one for one in {*self._chains, *self._interceptors} if self._chains[one] or self._interceptors[one]
            )
            related = [one for one in ruled if one in users or own in self._users(one)]
            self._related[own] = [own] if self._chains[own] else related
        return self._related[own]

    def _users(self, module: str) -> list[str]:
        name = module.rstrip("/").rpartition("/")[2].lower()
        return [f"{folder}/" for folder in self._project.folders_using(f"*:{name}")] if name else []

    def _rules(self, site: Site, calls: list[v.Call]) -> Iterator[tuple[Paths, str]]:
        for call in calls:
            holder = call.holder if isinstance(call.holder, v.Call) else None
            if call.name == "authorize" and len(call.positional) > 1:  # Kotlin's DSL.
                verdict = getattr(call.positional[-1], "code", "")
                yield self._paths(site, call.positional[:-1]), "" if verdict in _OPEN else verdict
            elif holder and holder.name == "ignoring" and call.name in _MATCHERS:
                yield self._paths(site, call.positional), ""
            elif holder and holder.name in _MATCHERS and call.name in _OPEN | _CLOSED:
                given = ", ".join(text for one in call.positional for text in self._texts(site, one))
                guard = f"{call.name}({given[:80]})" if call.name in _CLOSED else ""
                yield self._paths(site, holder.positional), guard

    def _paths(self, site: Site, given: tuple[v.Value, ...]) -> Paths:
        texts = [text for one in given for text in self._texts(site, one)]
        methods = [
            one
            for one in texts
            if re.fullmatch(r"(?:\$\{(?:\w+\.)*)?(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\}?", one)
        ]
        patterns = [one.replace("${anyRequest}", "/**") for one in texts if one not in methods]
        return Paths(patterns or ["/**"], http_method(methods[0]) if methods else ANY)

    def _texts(self, site: Site, value: v.Value) -> list[str]:
        pending, found = [Held(value, site.path)], []
        for held in pending:
            for one in self._project.strings.options(held) if len(pending) < _MAX_CHAIN else ():
                if isinstance(one.value, v.Listed):
                    pending += [one._replace(value=item) for item in one.value.items]
                elif isinstance(one.value, v.Call) and one.value.name in _MATCHER_OBJECTS:
                    pending += [one._replace(value=item) for item in one.value.positional]
                else:
                    found += self._project.strings.texts(one)
        return found

    def _added(self, site: Site, calls: list[v.Call]) -> Iterator[Interceptor]:
        given: dict[tuple[int, str, str], list[v.Value]] = defaultdict(list)
        for call in calls:
            start: v.Value | None = call
            while isinstance(start, v.Call) and start.name != "addInterceptor":
                start = start.holder
            if isinstance(start, v.Call):
                given[start.line, start.code, call.name] += call.positional
        for call in calls:
            if call.name == "addInterceptor" and call.positional and (id := self._class_of(site, call.positional[0])):
                included, excluded = (
                    tuple(given[call.line, call.code, f"{one}PathPatterns"]) for one in ("add", "exclude")
                )
                layer = Layer(site, id.rpartition("::")[2], id)
                yield Interceptor(
                    layer, self._paths(site, included), self._paths(site, excluded) if excluded else Paths([])
                )

    def _class_of(self, site: Site, value: v.Value) -> str:
        """Of `new Checker()`, of a field, or of what a method returns."""
        lookup = self._project.lookup
        for entity in lookup.at(site.path, value) if isinstance(value, v.Name | v.Call) else ():
            if entity.kind in TYPE_KINDS or entity.kind == "constructor":
                return entity.id if entity.kind in TYPE_KINDS else entity.parent or ""
            for use in lookup.uses_by(entity.id):
                if (used := lookup.entity(use.target)) and used.kind in TYPE_KINDS:
                    return used.id
        return ""


def _is_scope(call: v.Call) -> bool:
    """`antMatcher` is also a static function that makes a matcher."""
    return call.name == "securityMatcher" or (
        call.holder is not None and "Matcher" not in getattr(call.holder, "code", "")
    )


def _guard(chains: list[Chain], method: str, url: str) -> Iterator[Layer]:
    """The first rule that fits decides. Chains that only open paths come first, then those with a scope."""
    is_sure = True
    for chain in sorted(chains, key=lambda one: (any(guard for _, guard in one.rules), one.scope is None)):
        is_in_scope = chain.scope.match(method, url) if chain.scope else True
        for paths, guard in chain.rules if is_in_scope is not False else ():
            is_match = paths.match(method, url)
            if is_match and is_in_scope:
                yield from [Layer(chain.site, guard + ("" if is_sure else IN_DOUBT), "", True)] if guard else ()
                return
            is_sure &= is_match is False or bool(guard)
        if chain.scope and is_in_scope:
            return
