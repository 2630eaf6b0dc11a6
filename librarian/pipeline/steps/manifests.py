"""Steps that read what a project says about itself."""

import posixpath
from collections.abc import Iterator
from typing import Any

from librarian.analysis.package_uses import Declared, Imported, match
from librarian.digest import digest
from librarian.model.staleness import Domain
from librarian.pipeline.context import Context
from librarian.pipeline.step import Stage, step
from librarian.shipped import sql
from librarian.sources import manifests as readers
from librarian.sources.documents import storable
from librarian.sources.manifests.facts import canonical


@step(Stage.EXTRACT, Domain.STRUCTURE, reads=("contents", "files"))
def manifests(context: Context) -> None:
    """Each manifest and lock file: its package, workspace members, entry points, dependencies and locked versions."""
    found = {row[0]: row[1:] for row in context.db.tuples(sql("steps/files_named"), pattern=readers.PATHS)}

    def rows(paths: list[str]) -> Iterator[tuple[Any, ...]]:
        for path in paths:
            yield storable(_row(path, context.texts([path])[path] or "", skipped=found[path][1]))

    context.db.replace_parts("manifests", "path", {path: digest(row) for path, row in found.items()}, rows)


def _row(path: str, text: str, skipped: str | None) -> tuple[Any, ...]:
    ecosystem, directory, said = readers.read(path, text)

    def from_root(relative: str) -> str:
        return posixpath.normpath(posixpath.join(directory, relative))

    return (
        path,
        directory,
        ecosystem,
        said.is_package,
        said.name or None,
        canonical(ecosystem, said.name) or None,
        said.version or None,
        said.license or None,
        [from_root(glob) for glob in said.members if not glob.startswith("!")],
        [from_root(glob[1:]) for glob in said.members if glob.startswith("!")],
        [(each.name, list(map(from_root, each.candidates)), each.line) for each in said.entry_points],
        [(canonical(ecosystem, each.name), *each) for each in said.dependencies if each.name],
        [(canonical(ecosystem, each.name), *each[1:]) for each in dict.fromkeys(said.locked) if each.version],
        skipped or said.problem or None,
    )


@step(
    Stage.INFER,
    Domain.RELATIONSHIPS,
    reads=("resolved_imports", "files", "directories", "packages", "declared_dependencies"),
)
def package_uses(context: Context) -> None:
    """Each file that imports a package, and whether a manifest above it declares that package."""
    db = context.db
    declared = [Declared(*row) for row in db.tuples(sql("steps/declarations"))]
    imports = (Imported(*row) for row in db.tuples(sql("steps/package_imports")))
    db.replace("package_uses", match(declared, imports, db.column(sql("steps/own_names"))))
