"""`GetConnectionString("Shop")` reads the key `ConnectionStrings:Shop`."""

from collections.abc import Iterator

from librarian.frameworks.wiring.project import Project
from librarian.frameworks.wiring.setting_places import Place


def places(project: Project) -> Iterator[Place]:
    for site in project.sites("connection_string"):
        for one in project.strings.follow(site, "name"):
            for name in one.parts["name"]:
                yield Place(f"ConnectionStrings:{name}", "key", "read", one.path, one.line, one.owner)
