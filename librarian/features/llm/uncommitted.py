"""Defers LLM summaries of code with uncommitted edits until it is committed, so that editing spends no tokens."""

from collections.abc import Sequence

from librarian.digest import digest_bytes
from librarian.features.llm.knowledge import Knowledge
from librarian.features.llm.results import Kind
from librarian.features.llm.subjects import Subject
from librarian.sources.blobs import read_blobs
from librarian.sources.secrets import mask
from librarian.store.home import Repository
from librarian.store.snapshots import Snapshot
from librarian.text import decode

_OF_ONE_ENTITY = (Kind.ENTITY, Kind.OPINION, Kind.OUTLINE)


class Uncommitted:
    def __init__(self, repository: Repository, snapshot: Snapshot, knowledge: Knowledge) -> None:
        self._root, self._snapshot, self._knowledge = repository.root, snapshot, knowledge
        self._is_repository = snapshot.db.value("SELECT is_repository FROM head")
        self._at_head: dict[str, str | None] = {}  # A file's committed text, or None if the snapshot has that.

    def settled(self, subjects: Sequence[Subject]) -> list[Subject]:
        """An entity must be committed as it is. What is larger waits only if it has a text to show meanwhile."""
        earlier = {
            (each.kind, each.id): [path for last in self._knowledge.of(each.kind, each.id)[-1:] for path in last.paths]
            for each in subjects
        }
        self._compare([path for each in subjects for path in (*each.paths, *earlier[each.kind, each.id])])
        return [each for each in subjects if self._is_settled(each, earlier[each.kind, each.id])]

    def edited(self, paths: Sequence[str]) -> bool:
        self._compare(paths)
        return any(self._at_head[path] is not None for path in paths)

    def _is_settled(self, subject: Subject, earlier: list[str]) -> bool:
        if subject.kind in _OF_ONE_ENTITY and (entity := self._knowledge.entity(subject.id)):
            committed = self._at_head[entity["path"]]
            return committed is None or "\n".join(["", *self._knowledge.lines(entity), ""]) in f"\n{committed}\n"
        return not earlier or not self.edited([*subject.paths, *earlier])

    def _compare(self, paths: Sequence[str]) -> None:
        wanted, manifest = sorted(set(paths) - self._at_head.keys()), self._snapshot.manifest
        if not manifest.commit:  # A plain folder has no commits to wait for.
            self._at_head |= dict.fromkeys(wanted, "" if self._is_repository else None)
            return
        for path, blob in zip(wanted, read_blobs(self._root, [(manifest.commit, p) for p in wanted]), strict=True):
            self._at_head[path] = self._differing(path, blob)

    def _differing(self, path: str, blob: bytes | None) -> str | None:
        now = self._snapshot.manifest.files.get(path)
        if now is None:  # Deleted, unless it is only ignored.
            return None if blob is None or (self._root / path).exists() else ""
        if blob is None or digest_bytes(blob) == now:
            return "" if blob is None else None
        text = mask(decode(blob), path).text  # Git may have changed its line ends.
        is_same = text == self._snapshot.db.value("SELECT text FROM contents WHERE path = $path", path=path)
        return None if is_same else text
