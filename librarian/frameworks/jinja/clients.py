"""The routes that templates link to by name."""

from collections.abc import Iterator

from librarian.frameworks.jinja.templates import Templates
from librarian.frameworks.wiring.clients import Request
from librarian.frameworks.wiring.methods import ANY
from librarian.frameworks.wiring.project import Project


def requests(project: Project) -> Iterator[Request]:
    if project.sites("wiring"):
        for path, uses in Templates(project).uses().items():
            yield from (
                Request(path, path, use.line, ANY, name=use.name, is_link=True)
                for use in uses
                if use.kind == "route" and use.name
            )
