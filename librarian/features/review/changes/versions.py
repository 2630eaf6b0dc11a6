"""Lists the blob ids of the files in a commit, in git's index and in the working tree.

`git diff` and `git status` can run a repository's filters, so the working tree is compared here.
"""

import hashlib
import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from librarian.errors import BadInput
from librarian.features.review.changes.conversions import Conversion, conversions, lfs_id
from librarian.sources import git
from librarian.sources.blobs import read_objects
from librarian.sources.objects import cat_file
from librarian.sources.refs import read_refs
from librarian.sources.tree import Tree
from librarian.text import decode_path

FILE, LINK, SUBMODULE = "100", "120", "160"  # The start of git's modes. The executable bit is not compared.
_STAGED = re.compile(
    rb"(\d{3})\d{3} (\w+) (\d)\t([^\0]*)\0\s*ctime: (\d+):(\d+)\s*mtime: (\d+):(\d+).*?size: (\d+)\s*flags: (\w+)\n",
    re.S,
)
_INTENT_TO_ADD = 1 << 29
_BLOCK = 1 << 20


class Blob(NamedTuple):
    kind: str
    id: str


Listing = dict[str, Blob]


class _Staged(NamedTuple):
    blob: Blob
    stamp: tuple[int, int, int]  # Size, mtime and ctime, as git last saw the file.
    is_unmerged: bool
    is_intended: bool  # By `git add -N`, which stages no content.


class Versions:
    def __init__(self, location: git.Location, tree: Tree, max_bytes: int) -> None:
        self.location, self.tree, self.max_bytes = location, tree, max_bytes

    def committed(self, commit: str | None) -> Listing:
        listing = git.run(self.location.root, "ls-tree", "-rz", commit) if commit else b""
        records = (record.partition(b"\t") for record in listing.split(b"\0")[:-1])
        return {decode_path(raw): Blob(about[:3].decode(), about.split()[2].decode()) for about, _, raw in records}

    def staged(self) -> Listing:
        if unmerged := [path for path, one in self._index.items() if one.is_unmerged]:
            raise BadInput(
                f"{unmerged[0]} has an unresolved conflict. Resolve it and run git add, or leave out --staged"
            )
        return {path: one.blob for path, one in self._index.items() if not one.is_intended}

    @cached_property
    def working(self) -> Listing:
        written = self._index_file.stat().st_mtime_ns if self._index_file.exists() else 0
        found = ((path, self._on_disk(path, written)) for path in self.tree.entries)
        listing = {path: blob for path, blob in found if blob}
        known = {path: self._index[path] for path in listing if path in self._index}
        differing = {
            self.tree.entries[path].raw_path: path
            for path, one in known.items()
            if one.blob != listing[path] and one.blob.kind == listing[path].kind == FILE and not one.is_unmerged
        }
        for raw, conversion in conversions(self.location.root, list(differing)).items():
            with suppress(OSError, git.GitError):  # It is gone, or is not in the encoding that is declared for it.
                if self._is_unchanged(os.fsdecode(raw), known[differing[raw]], conversion):
                    listing[differing[raw]] = known[differing[raw]].blob
        return listing

    def _is_unchanged(self, path: str, known: _Staged, conversion: Conversion) -> bool:
        file = self.location.root / path
        if conversion == "program":  # It never runs, so only git's own record of the file can tell.
            return known.stamp[:2] == (file.stat().st_size, file.stat().st_mtime_ns)
        if conversion == "lfs":
            return lfs_id(file, self._id) == known.blob.id
        return git.run(self.location.root, "hash-object", "--", path).decode().strip() == known.blob.id

    def read(self, files: Sequence[tuple[str, Blob]]) -> Iterator[bytes | str]:
        """For each, its bytes, which are not masked, or the reason that they are not read."""
        stored = {blob.id for path, blob in files if blob.kind == FILE and self.working.get(path) != blob}
        sizes = {}
        for found in cat_file(self.location.root, sorted(stored), content=False):
            if not found:
                raise self._unreadable()
            sizes[found.id] = found.size
        small = [blob.id for _, blob in files if blob.id in sizes and sizes[blob.id] <= self.max_bytes]
        contents = read_objects(self.location.root, small)
        for path, blob in files:
            if blob.kind != FILE:
                yield "symbolic link" if blob.kind == LINK else "submodule or nested repository"
            elif blob.id not in sizes:
                data = self.tree.read(path)
                yield self.tree.entries[path].skipped or "unreadable" if data is None else data
            elif sizes[blob.id] > self.max_bytes:
                yield f"too large: over {self.max_bytes:,} bytes"
            elif (data := next(contents)) is None:
                raise self._unreadable()
            else:
                yield data

    def _unreadable(self) -> BadInput:
        if read_refs(self.location).filtered_packs:
            return BadInput(
                "This partial clone lacks old versions of the changed files, and Librarian never fetches."
                " Run: git fetch --refetch --no-filter"
            )
        return BadInput("Git cannot read old versions of the changed files. Run: git fsck")

    @cached_property
    def _index_file(self) -> Path:
        """`git commit -a` and `git commit PATH` stage into a file of their own, which they name to their hooks."""
        named = Path(os.environ.get("GIT_INDEX_FILE", "")).resolve()
        is_ours = named.is_file() and named.parent == self.location.git_dir.resolve()
        return named if is_ours else self.location.git_dir / "index"

    @cached_property
    def _index(self) -> dict[str, _Staged]:
        listing = git.run(self.location.root, "ls-files", "-z", "--stage", "--debug", index=self._index_file)
        found = _STAGED.findall(listing)
        if len(found) != listing.count(b"\0"):
            raise git.GitError("This version of git lists its index in a form that Librarian cannot read")
        return {
            decode_path(raw): _Staged(
                Blob(kind.decode(), blob.decode()),
                (int(size), int(mtime) * 10**9 + int(mtime_ns), int(ctime) * 10**9 + int(ctime_ns)),
                stage != b"0",
                bool(int(flags, 16) & _INTENT_TO_ADD),
            )
            for kind, blob, stage, raw, ctime, ctime_ns, mtime, mtime_ns, size, flags in found
        }

    @cached_property
    def _algorithm(self) -> str:
        return git.run(self.location.root, "rev-parse", "--show-object-format").decode().strip()

    def _on_disk(self, path: str, index_written: int) -> Blob | None:
        known, full = self._index.get(path), os.fsencode(self.location.root) + b"/" + self.tree.entries[path].raw_path
        try:
            status = os.lstat(full)
            if stat.S_ISLNK(status.st_mode):
                return Blob(LINK, self._id(os.readlink(full)))
            if not stat.S_ISREG(status.st_mode):
                return known.blob if known and known.blob.kind == SUBMODULE else None
            # As in git: a file written in the same tick as the index may have changed and kept its times.
            is_settled = known and not (known.is_unmerged or known.is_intended) and status.st_mtime_ns < index_written
            if known and is_settled and known.stamp == (status.st_size, status.st_mtime_ns, status.st_ctime_ns):
                return known.blob
            return self._hashed(full, status.st_size, known and known.blob)
        except OSError:  # Outside a sparse checkout, or unreadable.
            return known.blob if known else None

    def _hashed(self, full: bytes, size: int, staged: Blob | None) -> Blob:
        with open(os.open(full, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            if size > self.max_bytes:
                hashed = hashlib.new(self._algorithm, b"blob %d\0" % size, usedforsecurity=False)
                while block := file.read(_BLOCK):
                    hashed.update(block)
                return Blob(FILE, hashed.hexdigest())
            data = file.read()
        if staged and b"\r\n" in data and self._id(data.replace(b"\r\n", b"\n")) == staged.id:
            return staged  # Git converted its line ends on the way out.
        return Blob(FILE, self._id(data))

    def _id(self, data: bytes) -> str:
        return hashlib.new(self._algorithm, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
