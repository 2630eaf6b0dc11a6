"""Finds Artisan's commands by the names in their signatures."""

import re

from librarian.frameworks.laravel.application import Application
from librarian.frameworks.wiring.lookup import Entity, Site, inside

_DECLARES = r"""(?:\$(?:signature|name)\s*=|#\[(?:AsCommand|Signature)\((?:\s*name:)?)\s*(?:['"]|<<<\S+)\s*([\w:.-]+)"""


def command_name(language: str, text: str) -> str:
    found = re.search(_DECLARES, text)
    return found[1] if found else ""


class Commands:
    def __init__(self, application: Application) -> None:
        self._application, lookup = application, application.lookup
        self.handlers: dict[str, Entity] = {}
        paths = application.holding(r"extends \S*Command\b|\$signature\s*=")
        lookup.load(set(paths))
        for path, name in lookup.read_each(command_name, paths).items():
            for holder in (one for one in lookup.members(path) if name and one.kind == "class"):
                is_command = any(base.endswith("Command") for base in lookup.base_names(holder.id))
                if is_command and (method := self._handle(holder)):
                    self.handlers[name] = method

    def _handle(self, holder: Entity) -> Entity | None:
        methods = self._application.methods(holder.id)
        return methods.get("handle") or methods.get("__invoke")

    def started_by(self, site: Site) -> Entity | None:
        """The command or job that a call names, by its signature or by its class."""
        if written := re.match(r"(?:new )?\\?(?:\w+\\)*([A-Z]\w*)", inside(site.name)):
            used = self._application.lookup.named(site, written[1])
            holder = used or self._made(site, written[1])
            return self._handle(holder) if holder else None
        return self.handlers.get(self._application.project.strings.one(site).partition(" ")[0])

    def _made(self, site: Site, name: str) -> Entity | None:
        lookup = self._application.lookup
        made = (
            use.target.rpartition(".")[0] for use in lookup.uses_in(site) if use.target.endswith(f"{name}.__construct")
        )
        return next(map(lookup.entity, made), None)
