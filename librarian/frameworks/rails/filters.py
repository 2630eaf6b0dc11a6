"""Finds the filters, such as `before_action`, that run before an action."""

from collections import defaultdict
from collections.abc import Iterator

from librarian.frameworks.rails.application import Application
from librarian.frameworks.wiring.layer import Layer
from librarian.frameworks.wiring.lookup import Entity, Site
from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.strings import Held
from librarian.languages.patterns import values as v
from librarian.shipped import sql

_CONDITIONS = ("if", "unless")


class Filters:
    def __init__(self, project: Project, application: Application) -> None:
        self._project, self._lookup, self._application = project, project.lookup, application
        self._declared: dict[str, list[tuple[int, Site]]] = defaultdict(list)  # By class, with the line there.
        macros: dict[str, list[Site]] = defaultdict(list)
        for site in (one for one in project.sites("access") if one.category == "rails"):
            owner = self._lookup.entity(site.owner)
            if owner and owner.kind == "method" and owner.name != "included":
                macros[owner.name].append(site)
            else:
                holder = owner.parent if owner and owner.kind == "method" else site.owner
                limits = {key: self._actions(site, key) for key in ("only", "except") if key in site.parts}
                self._declared[holder or ""].append((site.line, site._replace(parts={**site.parts, **limits})))
        for holder, line, site in self._expanded(macros) if macros else ():
            self._declared[holder].append((line, site))

    def _actions(self, site: Site, part: str) -> list[str]:
        if not any("${" in one for one in site.parts[part]):
            return site.parts[part]
        return [name for held in self._project.strings.part(site, part) for name in self._listed(held)]

    def _listed(self, held: Held) -> list[str]:
        strings = self._project.strings
        is_list = any(isinstance(one.value, v.Listed) for one in strings.options(held))
        return strings.texts(held._replace(value=v.Each(held.value, "")) if is_list else held)

    def _expanded(self, macros: dict[str, list[Site]]) -> Iterator[tuple[str, int, Site]]:
        """A class method that declares filters, as `allow_unauthenticated_access` does, does so where it is called."""
        rows = self._project.db.tuples(sql("queries/maps/ruby_class_calls"), names=sorted(macros))
        self._project.strings.load({path for path, *_ in rows})
        for path, holder, name, line in rows:
            calls = [one for one in self._project.strings.calls_at(path, line) if one.name == name]
            given = {key: one for call in calls for key, one in call.keywords.items() if key in ("only", "except")}
            limits = {key: self._listed(Held(one, path)) for key, one in given.items()}
            limits |= {key: ["${}"] for call in calls for key in call.keywords if key in _CONDITIONS}
            yield from ((holder, line, site._replace(parts={**site.parts, **limits})) for site in macros[name])

    def layers(self, controller: Entity, action: str) -> list[Layer]:
        found: dict[str, Layer] = {}
        for holder in self._lookup.lineage(controller.id)[::-1]:
            for line, site in sorted(self._declared.get(holder, ()), key=lambda one: one[0]):
                applies = action in site.parts.get("only", [action]) and action not in site.parts.get("except", ())
                is_conditional = any(key in site.parts for key in _CONDITIONS)
                for target in site.parts.get("target", [""]):
                    name = "" if target.startswith("${") else target
                    key = name or f"{holder}:{line}"
                    if site.operation != "skip":
                        found.pop(key, None)  # Declaring a filter again replaces it, with its `only` and `except`.
                        if applies:
                            method = self._application.method(controller.id, name) if name else None
                            written = name or target.removeprefix("${}")
                            found[key] = Layer(site, written, method.id if method else "", None, is_conditional)
                    elif applies and is_conditional and key in found:
                        found[key] = found[key]._replace(is_conditional=True)
                    elif applies:
                        found.pop(key, None)
        return list(found.values())
