"""One file's resolved rows, with the lookups that they depend on, so a later build can tell if they are stale.

Each lookup is stored as a 32-bit hash. A collision only makes a file resolve again needlessly.
"""

import marshal
import pickle
import zlib
from array import array
from functools import cache
from typing import Any, NamedTuple

from librarian.digest import digest_bytes
from librarian.features.code.resolution.project import LOCATE, SUBMODULE, Project, Question
from librarian.features.code.resolution.resolver import resolve
from librarian.features.code.resolution.rows import Fields, rows_of
from librarian.languages.facts import FileFacts

_UNSHARED = 2  # The last version of marshal's format that does not depend on which objects are shared.


class Outcome(NamedTuple):
    rows: list[Fields]
    result: str  # A digest of the rows.
    asked: bytes  # The hashes of the questions that they rest on.
    answers: bytes  # For each question that the file's declarations answer: its hash, then the answer's.
    locations: dict[Question, object]  # Where each module was found.


class Solver:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.hash = cache(_hashed)
        self.answers: dict[str, bytes] = {}

    def solve(self, path: str, facts: FileFacts) -> Outcome:
        resolution, asked = resolve(self.project, path, facts)
        rows = list(rows_of(path, resolution))
        locations = {one: self.project.answer(one) for one in asked if one[0] in (LOCATE, SUBMODULE)}
        hashes = array("I", map(self.hash, asked)).tobytes()
        return Outcome(rows, digest_bytes(marshal.dumps(rows, _UNSHARED)), hashes, self.answers_of(path), locations)

    def answers_of(self, path: str) -> bytes:
        if path not in self.answers:
            pairs = [self.hash(one) << 64 | _fingerprint(answer) for one, answer in self.project.answered_by(path)]
            self.answers[path] = pickle.dumps(pairs)
        return self.answers[path]


def _hashed(question: Question) -> int:
    return zlib.crc32(marshal.dumps(question, _UNSHARED))


def _fingerprint(answer: Any) -> int:
    return int(digest_bytes(marshal.dumps(answer, _UNSHARED))[:16], 16)
