"""Finds the settings, and each place that names one."""

from typing import NamedTuple

from librarian.frameworks.wiring.project import Project


class Place(NamedTuple):
    name: str
    category: str
    operation: str
    path: str
    line: int
    owner: str
    value: str | None = None


def find_places(project: Project) -> list[Place]:
    sites = [*project.sites("setting"), *project.sites("setting", table="declared_sites")]
    kinds = {one.name: one.category for one in sites if one.category in ("environment", "key") and "${" not in one.name}
    found = {
        Place(one.name, kinds[one.name], one.operation.replace("expand", "read"), one.path, one.line, one.owner)
        for one in sites
        if one.name and one.name in kinds
    }
    return sorted(found)
