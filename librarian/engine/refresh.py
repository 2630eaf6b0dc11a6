"""`refresh`: updates an index without Dagster, which starts too slowly to run after every edit."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from librarian.engine.observation import Observation
from librarian.errors import NotIndexed
from librarian.shipped import code_version
from librarian.store.home import Repository
from librarian.store.marks import is_intact
from librarian.store.snapshots import Manifest, open_snapshot


@dataclass(frozen=True)
class Refreshed:
    manifest: Manifest
    seconds: dict[str, float] = field(default_factory=dict)  # Of each step that ran.
    work: Counter[str] = field(default_factory=Counter)


def refresh(repository: Repository, say: Callable[[str], None], threads: int | None = None) -> Refreshed:
    with suppress(NotIndexed), open_snapshot(repository) as snapshot:
        manifest = snapshot.manifest
        is_current = manifest.code == code_version() and manifest.sources == Observation(repository).digests()
        if is_current and is_intact(snapshot.folder):
            return Refreshed(manifest)

    from librarian.engine.build import Build  # Loading the steps costs more than finding nothing to do.

    with Build(repository, say, threads=threads) as build:
        manifest = build.publish()
    seconds = {name: result.seconds for name, result in build.results.items() if result.seconds is not None}
    return Refreshed(manifest, seconds, build.work)
