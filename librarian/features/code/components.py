"""Divides a repository's files into components: by directory, by Louvain, by both, or as its settings declare."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from librarian.features.code.graphs import Edge, cycles, link_weights, louvain, modularity
from librarian.settings import MOST_COMPONENTS

ROOT = "."
CLEAR_MODULARITY = 0.3  # Newman and Girvan found that networks with real communities lie above this.
_LARGE_SHARE = 1 / 6  # A directory with more of the source than this is too coarse to tell one part from another.
_LARGE_PACKAGE_SHARE = 1 / 4  # A package is a boundary that its authors drew, so it stays whole for longer.
_CROWDED_SHARE = 1 / 3  # With more of the source in one directory, little modularity is possible.
_NAMING_SHARE = 1 / 3  # A folder with less of a component's files would misname it.
_FEWEST_FILES = 2
_SOURCE_FILE_WORTH = 4  # In other files, when directories compete for a place.

Groups = dict[str, str]  # Each path, with a label that the files of one group share.


@dataclass(frozen=True)
class Codebase:
    paths: Sequence[str]
    sources: frozenset[str]  # The project's own code, without tests.
    packages: frozenset[str]  # Directories with a manifest.
    edges: Sequence[Edge]  # Between sources.


class Component(NamedTuple):
    id: str
    directory: str
    method: str
    files: int
    source_files: int
    cohesion: float | None
    modularity: float | None
    strays: list[str]
    cycle_with: list[str]
    paths: list[str]


def discover(codebase: Codebase, method: str, declared: Mapping[str, Sequence[str]]) -> list[Component]:
    """Every file is in exactly one. `declared` has the paths of named components, and `method` divides the rest."""
    taken = {path for paths in declared.values() for path in paths}
    rest = Codebase(
        [path for path in codebase.paths if path not in taken],
        codebase.sources - taken,
        codebase.packages,
        [edge for edge in codebase.edges if edge.source not in taken and edge.target not in taken],
    )
    communities = louvain(codebase.edges)
    groups, folders = _divide(rest, method, communities, MOST_COMPONENTS - len(declared))
    found = {name: (_dominant(paths, codebase), "config", sorted(paths)) for name, paths in declared.items()}
    degrees: Counter[str] = Counter()
    for edge in codebase.edges:
        degrees.update({edge.source: edge.weight, edge.target: edge.weight})
    own_paths = _members(folders)
    for paths in sorted(_members(groups).values(), key=lambda paths: (-len(rest.sources.intersection(paths)), paths)):
        label = groups[paths[0]]
        is_folder = label in own_paths and all(label in _folders_above(path) for path in paths)
        directory = _name_of_folder(label, paths, codebase) if is_folder else _dominant(paths, codebase)
        hub = posixpath.splitext(posixpath.basename(max(paths, key=degrees.__getitem__)))[0]
        names = (directory, f"{directory}#{hub}", *(f"{directory}#{hub}{n}" for n in range(2, MOST_COMPONENTS + 2)))
        how = "directory" if own_paths.get(label) == paths else method
        found[next(name for name in names if name not in found)] = (directory, how, paths)
    return _measured(found, codebase, communities)


def by_directory(codebase: Codebase, most: int) -> Groups:
    """Top-level directories and packages, and the subdirectories of those that hold much of the source."""
    files = Counter(folder for path in codebase.paths for folder in _folders_above(path))
    sources = Counter(folder for path in codebase.sources for folder in _folders_above(path))

    def stands_alone(folder: str) -> bool:
        above = _folders_above(folder)
        if above == [ROOT]:
            is_tooling = folder.startswith(".")
            return sources[folder] >= _FEWEST_FILES if is_tooling else files[folder] + sources[folder] >= _FEWEST_FILES
        if folder in codebase.packages:
            return sources[folder] > 0
        if sources[folder] < _FEWEST_FILES or sources[folder] == sources[above[0]]:
            return False
        is_package = any(each in codebase.packages for each in above[:-1])
        return sources[above[0]] > sources[ROOT] * (_LARGE_PACKAGE_SHARE if is_package else _LARGE_SHARE)

    candidates = [folder for folder in files if folder != ROOT and stands_alone(folder)]
    candidates.sort(key=lambda folder: (-files[folder] - _SOURCE_FILE_WORTH * sources[folder], folder))
    chosen = {ROOT, *candidates[: most - 1]}
    return {path: next(folder for folder in _folders_above(path) if folder in chosen) for path in codebase.paths}


def _divide(codebase: Codebase, method: str, communities: Groups, most: int) -> tuple[Groups, Groups]:
    """The division, and the one by directory."""
    folders = by_directory(codebase, most)
    if method == "louvain":
        linked = {path: label for path, label in communities.items() if path in codebase.sources}
        return _completed(linked, folders, most), folders
    score = modularity(codebase.edges, folders)
    if method == "directory" or score is None or score > CLEAR_MODULARITY:
        return folders, folders
    # Louvain takes apart only a directory that is too crowded to show the structure. Left to move files between
    # directories, it drags a project's core into whichever plugin uses it most.
    sizes = Counter(folders[path] for path in codebase.sources)
    crowded = {path for path in codebase.sources if sizes[folders[path]] > len(codebase.sources) * _CROWDED_SHARE}
    inner = (e for e in codebase.edges if e.source in crowded and folders[e.source] == folders[e.target])
    groups = _completed(louvain(inner), folders, most)
    return (groups if (modularity(codebase.edges, groups) or 0) > CLEAR_MODULARITY else folders), folders


def _completed(linked: Groups, folders: Groups, most: int) -> Groups:
    """A file with no links goes where most of its directory went. The smallest groups join that of the root."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for path, label in linked.items():
        votes[folders[path]][label] += 1
    fallback = {
        folder: _commonest(votes[folder]) if folder in votes else folder for folder in {*folders.values(), ROOT}
    }
    groups = {path: linked.get(path) or fallback[folder] for path, folder in folders.items()}
    sizes = Counter(groups.values())
    kept = {*sorted(sizes.keys() - {fallback[ROOT]}, key=lambda label: (-sizes[label], label))[: most - 1]}
    return {path: label if label in kept else fallback[ROOT] for path, label in groups.items()}


def _measured(
    found: Mapping[str, tuple[str, str, list[str]]], codebase: Codebase, communities: Groups
) -> list[Component]:
    owner = {path: name for name, (_, _, paths) in found.items() for path in paths}
    weights, score = link_weights(codebase.edges, owner), modularity(codebase.edges, owner)
    home = {
        name: _commonest(Counter(communities[path] for path in paths))
        for name, paths in _members({path: owner[path] for path in communities}).items()
    }
    homes = set(home.values())
    partners = _cycle_partners(codebase.edges, owner)
    components = []
    for name, (directory, method, paths) in sorted(found.items()):
        inside, crossing = weights.get(name, (0, 0))
        cohesion = round(inside / (inside + crossing), 3) if name in weights else None
        strays = [path for path in paths if communities.get(path) in homes and communities[path] != home[name]]
        sizes = len(paths), len(codebase.sources.intersection(paths))
        measures = cohesion, score and round(score, 3)
        components.append(Component(name, directory, method, *sizes, *measures, strays, sorted(partners[name]), paths))
    return components


def _cycle_partners(edges: Sequence[Edge], owner: Groups) -> dict[str, set[str]]:
    """For each component, those that it uses along a cycle of directories.

    A component that gathers unrelated directories both uses and is used by most others, which is no cycle.
    """
    unit = {path: f"{name}\0{posixpath.dirname(path)}" for path, name in owner.items()}
    links = sorted({(unit[edge.source], unit[edge.target]) for edge in edges})
    cycle = {each: group[0] for group in cycles(links) for each in group}
    partners = defaultdict(set)
    for source, target, _ in edges:
        if owner[source] != owner[target] and cycle.get(unit[source], "") == cycle.get(unit[target]):
            partners[owner[source]].add(owner[target])
    return partners


def _name_of_folder(folder: str, paths: list[str], codebase: Codebase) -> str:
    """`src` is named `src/flask` if all its source is there, and a fair share of its files."""
    if folder == ROOT or folder in codebase.packages:
        return folder
    folders = [posixpath.dirname(path) for path in paths if path in codebase.sources]
    held = Counter(each for path in paths for each in _folders_above(path))
    names = _folders_above(f"{posixpath.commonpath(folders)}/") if folders else []
    return next((name for name in names if held[name] >= len(paths) * _NAMING_SHARE), folder)


def _dominant(paths: Sequence[str], codebase: Codebase) -> str:
    """The deepest directory that holds most of the source, or else the one that itself holds the most."""
    counted = [path for path in paths if path in codebase.sources] or paths
    held = Counter(folder for path in counted for folder in _folders_above(path)[:-1])
    majority = [folder for folder, count in held.items() if 2 * count > len(counted)]
    own = Counter(_folders_above(path)[0] for path in counted)
    return max(majority, key=len) if majority else _commonest(own) if own else ROOT


def _members(groups: Groups) -> dict[str, list[str]]:
    members = defaultdict(list)
    for path, label in sorted(groups.items()):
        members[label].append(path)
    return members


def _commonest(counts: Counter[str]) -> str:
    return min(counts, key=lambda label: (-counts[label], label))


def _folders_above(path: str) -> list[str]:
    """Nearest first, ending with the root."""
    parts = path.split("/")
    return [*("/".join(parts[:end]) for end in range(len(parts) - 1, 0, -1)), ROOT]
