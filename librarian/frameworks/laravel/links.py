"""Links code to the methods that Laravel calls for it: of jobs, listeners, mail, form requests and commands."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from librarian.frameworks.laravel.application import Application, Php
from librarian.frameworks.laravel.commands import Commands
from librarian.frameworks.laravel.views import view_links
from librarian.frameworks.wiring import scripts as s
from librarian.frameworks.wiring.links import Link, LinkRule
from librarian.frameworks.wiring.lookup import Entity, inside
from librarian.frameworks.wiring.project import Project
from librarian.shipped import sql

# By a class's base: the methods that Laravel calls on an object of it.
_CALLED = (
    ("Mailable", "build|envelope|content|attachments|headers", LinkRule.HOOK),
    ("Notification", "via|shouldsend|to[a-z]+", LinkRule.HOOK),
    ("JsonResource|ResourceCollection", "toarray|with|withresponse", LinkRule.HOOK),
    ("Rule|ValidationRule|InvokableRule", "validate|passes|message|__invoke", LinkRule.HOOK),
    ("ShouldBroadcast|ShouldBroadcastNow", "broadcast[a-z]+", LinkRule.HOOK),
    ("ShouldQueue|Queueable|Dispatchable", "handle|__invoke|failed|middleware", LinkRule.TASK),
)
_REQUESTS = "authorize|rules|messages|attributes|prepareforvalidation|passedvalidation|withvalidator|after"
_MODEL_EVENTS = "retrieved|(?:creat|updat|sav|delet|restor|forcedelet|replicat)(?:ing|ed)"

_Targets = list[tuple[str, LinkRule]]


def links(project: Project) -> Iterator[Link]:
    application = Application(project)
    if application.paths:
        yield from view_links(application)
    if application.holding(r"\bIlluminate\\"):
        yield from _Conventions(application).links()
        sites = project.sites("laravel_artisan", with_tests=True)
        commands = Commands(application) if sites else None
        for site in sites:
            if commands and (method := commands.started_by(site)):
                yield Link(site.path, site.line, site.owner, method.id, LinkRule.TASK)


class _Conventions(Php):
    """Runs the providers, to see what listens to each event."""

    def __init__(self, application: Application) -> None:
        super().__init__(application)
        self._lookup, self._project = application.lookup, application.project
        self._listeners: dict[str, list[str]] = defaultdict(list)  # Methods, by the event's class.
        self._observing: list[Link] = []

    def links(self) -> Iterator[Link]:
        ids = [id for found in self.application.classes.values() for id in found]
        self._lookup.load({id.partition("::")[0] for id in ids})
        self._find_listeners(ids)
        yield from self._observing
        targets = {id: found for id in ids if (found := self._run_by(id))}
        named = defaultdict(list)
        for id in targets:
            named[id.rpartition("::")[2]].append(id)
        for path, source, name, target, line in self._project.db.tuples(
            sql("queries/maps/php_objects_made"), names=sorted(named)
        ):
            holder = target.removesuffix(".__construct")
            for id in (
                [holder] if holder in named[name] else [x for x in named[name] if holder in self._lookup.lineage(x)][:1]
            ):
                yield from (Link(path, line, source, *one) for one in targets[id])
        for site in self._project.sites("laravel_made", with_tests=True):
            name = inside(site.name).rpartition("\\")[2]
            used = self._lookup.named(site, name) if name in named else None
            id = site.owner.rpartition(".")[0] if name in ("self", "static") else used.id if used else ""
            made = [(one, LinkRule.HOOK) for one in self._methods(id, "__construct")] if id in targets else []
            yield from (Link(site.path, site.line, site.owner, *one) for one in made + targets.get(id, []))
        yield from self._form_requests(ids)

    def _methods(self, holder: str, names: str) -> list[str]:
        return [one.id for name, one in self.application.methods(holder).items() if re.fullmatch(names, name)]

    def _run_by(self, id: str) -> _Targets:
        """What runs once an object of the class is made and handed to Laravel."""
        bases = self._lookup.base_names(id)
        found = [(one, LinkRule.SIGNAL) for each in self._lookup.lineage(id) for one in self._listeners.get(each, ())]
        for base, names, rule in _CALLED:
            if any(re.fullmatch(base, one) for one in bases):
                found += [(one, rule) for one in self._methods(id, names)]
        return found

    def _form_requests(self, ids: list[str]) -> Iterator[Link]:
        """Laravel validates one that an action takes as a parameter."""
        requests = {id: self._methods(id, _REQUESTS) for id in ids if "FormRequest" in self._lookup.base_names(id)}
        for method in (one for id in ids if requests and "Controller" in id for one in self._lookup.members(id)):
            for use in (one for one in self._lookup.uses_by(method.id) if one.kind == "type"):
                called = requests.get(use.target, ())
                yield from (Link(method.path, use.lines[0], method.id, one, LinkRule.HOOK) for one in called)

    def _find_listeners(self, ids: list[str]) -> None:
        for method in (one for id in ids if "/Listeners/" in id for one in self._lookup.members(id)):
            if method.name.startswith(("handle", "__invoke")):  # Laravel finds these by their parameter's type.
                first = re.split(r"\$", method.signature)[0]
                for use in self._lookup.uses_by(method.id):
                    if use.kind == "type" and re.search(rf"\b{re.escape(use.name)}\b", first):
                        self._listeners[use.target].append(method.id)
        paths = self.application.holding(r"\$listen\s*=|(Event::|events->)listen\(|::observe\(")
        self.application.load(paths)
        for path in paths:
            members = self.members(path)
            for event, listeners in s.as_table(members.get("this.listen")).items():
                for listener in s.as_list(listeners):
                    self._listen(event, listener, path)
            for name in [one for one in members if one.endswith("()")]:
                self.invoke(members[name])

    def call(self, called: s.Called) -> Any:
        site = called.site
        if called.name == "listen":
            for event in s.texts(called.argument(0)):
                self._listen(event, called.argument(1), site.path)
        elif called.name == "observe" and (model := self._class(called.holder, site.path)):
            observers = filter(None, (self._class(one, site.path) for one in s.texts(called.given)))
            methods = (id for one in observers for id in self._methods(one.id, _MODEL_EVENTS))
            self._observing += [Link(site.path, site.line, model.id, id, LinkRule.SIGNAL) for id in methods]
        return super().call(called)

    def _class(self, name: Any, near: str) -> Entity | None:
        return self.application.named(name, near) if isinstance(name, str) else None

    def _listen(self, event: Any, listener: Any, near: str) -> None:
        name, _, method = "@".join(s.texts(listener)).partition("@")
        if (sent := self._class(event, near)) and (holder := self._class(name, near)):
            self._listeners[sent.id] += self._methods(holder.id, re.escape(method.lower()) or "handle|__invoke")
