"""What the sensors know of each repository.

A look runs git several times and reads the manifest, which is too much for every sensor, repository and tick. So it is
kept beside the index, with stamps of the files that it rests on, and taken again when one of those changes.
"""

import json
import math
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum

from librarian.digest import digest
from librarian.engine.observation import Observation
from librarian.errors import LibrarianError
from librarian.features.llm import describing
from librarian.features.search import embeddings
from librarian.model.source import Source
from librarian.repositories.checkouts import last_fetch
from librarian.repositories.drift import measure_drift
from librarian.shipped import code_version
from librarian.sources.reports.files import configured
from librarian.sources.tree import IGNORE_FILE
from librarian.store.files import write_atomically
from librarian.store.home import Repository
from librarian.store.snapshots import Manifest, current_manifest, published_at
from librarian_assets import stamps
from librarian_assets.assets import EMBEDDINGS, SNAPSHOT, SUMMARIES

LOOK_SECONDS = 1.0  # In one tick. What is left over goes first in the next.
FEWEST_LOOKS = 4  # In one tick, however slow they are.
HOLDS_SECONDS = 600  # For what no stamp covers, such as git's global ignore file.
_FILE = "look.json"
_HISTORY = (Source.GIT, Source.REFS)
_EDITED = (Source.TREE, Source.SETTINGS, Source.DOCUMENTS)
_STORED = (Source.LEDGER, Source.VECTORS)

_one_at_a_time = threading.Lock()


class Need(StrEnum):
    FETCH = "fetch"
    COMMITS = "commits"
    EDITS = "edits"
    STORED = "stored"
    TEXTS = "texts"
    SUMMARIES = "summaries"


@dataclass
class Look:
    at: float
    needs: dict[str, str] = field(default_factory=dict)  # Each with a state that changes when there is more to do.
    problem: str | None = None  # Why there is no usable snapshot.
    published_at: float = 0.0
    by_dagster: bool = False
    behind: list[tuple[float, str, list[str]]] = field(default_factory=list)  # Since when, why, and which assets.
    # What it rests on. A stamp is empty if its files changed during the look.
    paths: list[str] = field(default_factory=list)
    report_patterns: list[str] = field(default_factory=list)
    stamp: str = ""
    tree_paths: list[str] = field(default_factory=list)
    tree_stamp: str = ""
    holds: bool = True  # False if something has changed since, and there was no time to look again.


def looks_at(repositories: Iterable[Repository], with_tree: bool, seconds: float = math.inf) -> dict[str, Look]:
    """By name. Without `with_tree`, what they say of the working tree may be outdated."""
    deadline = time.monotonic() + seconds
    with _one_at_a_time:  # Sensors tick together, and would all take the same looks.
        return _looks_at(repositories, with_tree, deadline)


def _looks_at(repositories: Iterable[Repository], with_tree: bool, deadline: float) -> dict[str, Look]:
    found, waiting, now = {}, [], time.time()
    for repository in repositories:
        look = _kept(repository)
        look.holds = look.stamp == _stamp(repository, look) and (
            not with_tree or look.tree_stamp == stamps.stamp(look.tree_paths)
        )
        found[repository.name] = look
        if not look.holds or abs(now - look.at) > HOLDS_SECONDS:
            waiting.append(repository)
    waiting.sort(key=lambda each: (found[each.name].holds, found[each.name].at))
    for number, repository in enumerate(waiting):
        if number >= FEWEST_LOOKS and time.monotonic() > deadline:
            break
        found[repository.name] = _look_again(repository, found[repository.name])
    return found


def _kept(repository: Repository) -> Look:
    try:
        return Look(**json.loads((repository.folder / _FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return Look(0.0)


def _stamp(repository: Repository, look: Look) -> str:
    failure = replace(last_fetch(repository), at=0.0, failures=0) if repository.origin else None
    reports: object = None
    with suppress(LibrarianError, OSError):  # The look meets the same error.
        reports = configured(repository.root, look.report_patterns)
    setup = (code_version(), repository, repository.home.settings, failure, reports)
    return digest(repr(setup), stamps.stamp(look.paths))


def _look_again(repository: Repository, last: Look, is_second: bool = False) -> Look:
    """Stamps are taken first, so that a change during the look is not missed. With new paths, that takes two looks."""
    before, tree_before, look = _stamp(repository, last), stamps.stamp(last.tree_paths), Look(time.time())
    try:
        _examine(repository, look)
    except (LibrarianError, OSError) as error:  # A run will meet the same error, and fail where it can be seen.
        look.problem, look.needs = str(error), {Need.COMMITS: digest(str(error))}
    else:  # No stamp says when an error has passed, so a look that met one is taken again.
        look.stamp = before if (look.paths, look.report_patterns) == (last.paths, last.report_patterns) else ""
        look.tree_stamp = tree_before if look.tree_paths == last.tree_paths else ""
        if not (is_second or (look.stamp and look.tree_stamp)):  # In a later tick, it would wait behind all the others.
            return _look_again(repository, look, is_second=True)
    if repository.origin and last_fetch(repository).error:
        look.needs |= {Need.FETCH: "fetch"}
    with suppress(OSError):  # It has been removed, or the disk is full. The next tick looks again.
        write_atomically(repository.folder / _FILE, json.dumps(asdict(look)), durable=False)
    return look


def _examine(repository: Repository, look: Look) -> None:
    observed, manifest = Observation(repository), current_manifest(repository)
    look.paths = stamps.stored_paths(repository) + stamps.history_paths(observed)
    history = [observed.digest(source) for source in _HISTORY]
    if not manifest or manifest.code != code_version():
        look.problem, look.needs = "it has no snapshot from this version", {Need.COMMITS: digest(history)}
        return
    look.published_at, look.by_dagster = published_at(repository), manifest.by_dagster
    texts_wait, summaries_wait = embeddings.is_due(repository), describing.is_due(repository)
    changes = {Need.EDITS: _change(observed, manifest, _EDITED), Need.STORED: _change(observed, manifest, _STORED)}
    if history != [manifest.sources[source] for source in _HISTORY]:
        look.needs = {Need.COMMITS: digest(history)}  # That build takes in the rest, and slow steps wait for it.
    else:
        changes[Need.TEXTS] = str(manifest.commit) if texts_wait else None
        changes[Need.SUMMARIES] = digest(manifest.commit, describing.headway(repository)) if summaries_wait else None
        look.needs = {need: state for need, state in changes.items() if state}
    if look.needs.keys() - {Need.TEXTS, Need.SUMMARIES} or (repository.origin and last_fetch(repository).error):
        look.behind = _behind(repository, manifest)
    look.behind += [(look.published_at, "texts are waiting", [EMBEDDINGS])] if texts_wait else []
    look.behind += [(look.published_at, "summaries are waiting", [SUMMARIES])] if summaries_wait else []
    try:
        look.tree_paths = stamps.tree_paths(observed)
        look.report_patterns = list(observed.project.reports.paths)
    except LibrarianError:  # A broken settings file. No build succeeds until it is mended, which these show.
        look.tree_paths += [str(repository.root / IGNORE_FILE)]


def _change(observed: Observation, manifest: Manifest, sources: tuple[Source, ...]) -> str | None:
    try:
        now = [observed.digest(source) for source in sources]
    except LibrarianError as error:  # Such as a broken .librarianignore. The run shows it.
        return digest(str(error))
    return digest(now) if now != [manifest.sources[source] for source in sources] else None


def _behind(repository: Repository, manifest: Manifest) -> list[tuple[float, str, list[str]]]:
    drift, assets = measure_drift(repository, manifest), dict[tuple[float, str], list[str]]()
    for asset, sources in (
        {name: step.sources for name, step in manifest.steps.items()} | {SNAPSHOT: [*Source]}
    ).items():
        if changed := [source for source in sources if source in drift.since]:
            since = min(drift.since[source] for source in changed)
            assets.setdefault((since, drift.problem or f"changed: {', '.join(changed)}"), []).append(asset)
    return [(since, cause, names) for (since, cause), names in assets.items()]
