"""Steps that read manifests, lock files, and CI and build files."""

import posixpath
from collections.abc import Callable, Iterator
from typing import Any

from librarian.batches import batches
from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.maps.package_uses import Declared, Imported, match
from librarian.model.staleness import Domain
from librarian.shipped import sql
from librarian.sources import jobs as build_files
from librarian.sources import manifests as readers
from librarian.sources.documents import storable
from librarian.sources.manifests.facts import canonical, naming_line
from librarian.store.rows import Rows


@step(Stage.EXTRACT, Domain.STRUCTURE, reads=("contents", "files"))
def manifests(context: Context) -> None:
    """Each manifest and lock file: its package, workspace members, entry points, dependencies and locked versions."""
    _write(context, "manifests", readers.PATHS, lambda *file: [_row(*file)])


@step(Stage.EXTRACT, Domain.STRUCTURE, reads=("contents", "files"))
def jobs(context: Context) -> None:
    """Each CI job, make target, image stage, package script and tox environment."""

    def rows(path: str, text: str, skipped: str | None) -> Iterator[tuple[Any, ...]]:
        tool, found, problem = build_files.read(path, text)
        if skipped or problem:
            yield path, tool, None, 1, [], [], [], [], [], skipped or problem
        yield from ((path, tool, *job[:6], build_files.invoked(job, path), None) for job in found)

    _write(context, "jobs", build_files.PATHS, rows)


def _write(context: Context, table: str, pattern: str, read: Callable[[str, str, str | None], Rows]) -> None:
    """`read` is given the path and text of each file that matches, and why it has no text if it has none."""
    found = {row[0]: row[1:] for row in context.db.tuples(sql("queries/maps/files_named"), pattern=pattern)}

    def rows(paths: list[str]) -> Rows:
        for batch in batches(paths):
            for path, text in context.texts(batch).items():
                yield from map(storable, read(path, text or "", found[path][1]))

    context.db.replace_parts(table, "path", {path: digest(row) for path, row in found.items()}, rows)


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
        [(name, list(map(from_root, files)), *rest) for name, files, *rest in said.entry_points],
        [(canonical(ecosystem, each.name), *each) for each in said.dependencies if each.name],
        [(canonical(ecosystem, each.name), *each[1:]) for each in dict.fromkeys(said.locked) if each.version],
        skipped or said.problem or None,
        naming_line(text, said.name),
        said.is_private,
    )


@step(
    Stage.INFER,
    Domain.RELATIONSHIPS,
    reads=("resolved_imports", "files", "directories", "packages", "declared_dependencies"),
)
def package_uses(context: Context) -> None:
    """Each import of a third-party package, and whether a manifest in an enclosing folder declares it."""
    db = context.db
    declared = [Declared(*row) for row in db.tuples(sql("queries/maps/declarations"))]
    imports = (Imported(*row) for row in db.tuples(sql("queries/maps/package_imports")))
    db.replace("package_uses", match(declared, imports, db.column(sql("queries/maps/own_names"))))
