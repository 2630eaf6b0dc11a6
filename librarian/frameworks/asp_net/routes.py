"""Fills in the tokens of ASP.NET's route templates."""

import re
from collections.abc import Iterator

from librarian.frameworks.wiring.handlers import Endpoint, plain_endpoints
from librarian.frameworks.wiring.lookup import Site
from librarian.frameworks.wiring.mounts import Mounting
from librarian.frameworks.wiring.project import Project


def endpoints(site: Site, mounting: Mounting, project: Project) -> Iterator[Endpoint]:
    for one in plain_endpoints(site, mounting, project):
        controller = re.split(r"::|\.", one.handler)[-2].removesuffix("Controller") if one.handler else "[controller]"
        yield one._replace(pieces=[piece.replace("[controller]", controller) for piece in one.pieces])
