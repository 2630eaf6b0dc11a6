"""The step that lists changes since the last release."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from librarian.digest import digest
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.features.code.public_names import is_public_path, may_have_lost_names, public_names
from librarian.languages import catalog
from librarian.model.entity import Role
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import engine_version
from librarian.sources import git, roles
from librarian.sources.blobs import read_blobs
from librarian.text import decode, decode_path

MOST_OLD_BYTES = 3_000_000  # Of old versions that are parsed, which takes about two seconds.

Names = list[dict[str, str]] | None  # None where they are not known.


class Change(NamedTuple):
    path: str
    status: str
    old_path: str | None


@step(Stage.INFER, Domain.HISTORY, reads=("last_release",), sources=(Source.SETTINGS, Source.GIT))
def release_changes(context: Context) -> None:
    """Each file changed between the last release and HEAD, with its public names if some may have been removed."""
    root, release = context.observed.repository.root, context.db.value("SELECT commit FROM last_release")
    head = context.observed.refs.head or ""
    try:
        changes = list(_changes(root, release, head)) if release else []
    except git.GitError:
        context.db.replace("release_changes", [(".", "X", None, None)])
        return
    declared = roles.declared_roles(context.observed.project.roles)

    def is_public_source(path: str | None) -> bool:
        is_parsed = path and is_public_path(path) and catalog.family(catalog.detect(path, ""))
        return bool(path and is_parsed and (declared(path) or roles.usual_role(path, "", True)) == Role.SOURCE)

    candidates = [change for change in changes if is_public_source(change.old_path)]
    names = _public_then(context, release, head, candidates)
    unread = {change.path for change in candidates} - names.keys()
    context.db.replace("release_changes", [(*c, None if c.path in unread else names.get(c.path, [])) for c in changes])


def _changes(root: Path, old: str, new: str) -> Iterator[Change]:
    asked = ("diff-tree", "-r", "-z", "--name-status")
    try:
        listing = git.run(root, *asked, "-M50%", "-l1000", old, new)
    except git.GitError:  # Finding renames reads old files, which git may lack.
        listing = git.run(root, *asked, "-M100%", old, new)
    fields = iter(listing.split(b"\0")[:-1])
    for field in fields:
        status, first = field[:1].decode(), decode_path(next(fields))
        yield Change(decode_path(next(fields)) if status == "R" else first, status, None if status == "A" else first)


def _public_then(context: Context, release: str, head: str, changes: list[Change]) -> dict[str, Names]:
    """Leaves out the files that are beyond the limit, or that git cannot read."""
    root, room = context.observed.repository.root, MOST_OLD_BYTES
    olds = read_blobs(root, [(release, change.old_path or "") for change in changes])
    news = read_blobs(root, [(head, change.path) for change in changes])
    names: dict[str, Names] = {}
    wanted: dict[str, tuple[str, str]] = {}
    for change, old_blob, new_blob in zip(changes, olds, news, strict=True):
        if old_blob is None:
            continue
        path, old = change.old_path or "", decode(old_blob)
        language = catalog.detect(path, old)
        # A Go file's name is no part of how it is imported, but another language's is.
        is_suspect = (change.status == "R" and language != "go") or may_have_lost_names(old, decode(new_blob or b""))
        if not is_suspect or roles.usual_role(path, old, True) == Role.GENERATED:
            names[change.path] = []
        elif len(old) <= room:
            wanted[change.path], room = (language, old), room - len(old)
    keys = {path: digest(engine_version(), *arguments) for path, arguments in wanted.items()}
    return names | dict(context.cached("released", keys, public_names, lambda paths: [wanted[path] for path in paths]))
