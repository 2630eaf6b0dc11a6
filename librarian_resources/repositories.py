"""The resource that lists the registered repositories. Their names are the partition keys."""

from pathlib import Path

import dagster as dg
from pydantic import Field

from librarian.errors import NotIndexed
from librarian.store import registry
from librarian.store.home import Home, Repository


class Repositories(dg.ConfigurableResource["Repositories"]):
    home: str = Field("", description="Librarian's home folder. Defaults to LIBRARIAN_HOME.")

    def open_home(self) -> Home:
        return Home(Path(self.home).resolve()) if self.home else Home.from_environment()

    def all(self) -> dict[str, Repository]:
        return registry.registered(self.open_home())

    def named(self, name: str) -> Repository:
        if repository := self.all().get(name):
            return repository
        raise NotIndexed(f"{name} is no longer registered")
