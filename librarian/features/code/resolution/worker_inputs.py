"""Writes the resolver's inputs to one file, so that worker processes can each resolve part of a large repository."""

import functools
import os
import pickle
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from librarian.features.code.resolution.files import RepositoryFiles
from librarian.features.code.resolution.outcome import Outcome, Solver
from librarian.features.code.resolution.project import Listing, Project
from librarian.languages.engine import collector_paused
from librarian.languages.facts import FileFacts

_BYTES_A_SHARE = 300_000  # Of compressed facts. They take about a quarter of a second to resolve.
_MOST_SYMBOLS = 150_000  # About 200 MB. A worker that holds more forgets them, and loads again what it needs.


def write_inputs(
    file: Path, listings: Mapping[str, Listing], facts: Iterable[tuple[str, FileFacts]], texts: Mapping[str, str | None]
) -> dict[str, int]:
    """Returns the size of each file's facts."""
    with open(file, "wb") as inputs:

        def add(value: object) -> tuple[int, int]:
            return inputs.tell(), inputs.write(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))

        of_facts = {path: add(found) for path, found in facts}
        of_texts = {path: add((text or "").encode(errors="surrogatepass")) for path, text in texts.items()}
    file.with_suffix(".index").write_bytes(pickle.dumps((listings, of_facts, of_texts)))
    return {path: size for path, (_, size) in of_facts.items()}


def shares(paths: Iterable[str], sizes: Mapping[str, int]) -> list[list[str]]:
    """In their order, since neighbours need much the same declarations."""
    found: list[list[str]] = []
    filled = _BYTES_A_SHARE
    for path in paths:
        if filled >= _BYTES_A_SHARE:
            found.append([])
            filled = 0
        found[-1].append(path)
        filled += sizes[path]
    return found


def resolve_share(file: Path, paths: list[str]) -> tuple[list[Outcome], list[str]]:
    """Also the files whose text this process has read."""
    with collector_paused():
        inputs = _opened(file)
        if inputs.solver.project.symbols_loaded > _MOST_SYMBOLS:
            inputs.solver = inputs.new_solver()
        return [inputs.solver.solve(path, inputs.facts(path)) for path in paths], list(inputs.texts_read)


class _Inputs:
    def __init__(self, file: Path) -> None:
        self._listings, self._facts, self._texts = pickle.loads(file.with_suffix(".index").read_bytes())
        self._descriptor = os.open(file, os.O_RDONLY)  # Until the worker ends.
        self.texts_read: set[str] = set()
        self._files = RepositoryFiles(self._texts, self._text)
        self.solver = self.new_solver()

    def new_solver(self) -> Solver:
        return Solver(Project(self._files, self._listings, lambda path: self.facts(path).declarations))

    def facts(self, path: str) -> FileFacts:
        found: FileFacts = self._read(*self._facts[path])
        return found

    def _text(self, path: str) -> str:
        self.texts_read.add(path)
        return str(self._read(*self._texts[path]), "utf-8", "surrogatepass")

    def _read(self, start: int, size: int) -> Any:
        return pickle.loads(os.pread(self._descriptor, size, start))


_opened = functools.cache(_Inputs)
