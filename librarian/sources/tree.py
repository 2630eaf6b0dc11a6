"""The working tree as it is on disk: tracked files, and untracked ones that git does not ignore."""

import os
import stat
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from librarian.digest import digest, digest_bytes
from librarian.errors import BadInput
from librarian.sources import git
from librarian.sources.globs import matcher
from librarian.text import decode, decode_path, lines_of

IGNORE_FILE = ".librarianignore"
SETTINGS_FILE_BYTES = 1_000_000
# A second write within one tick of the file system's clock leaves the same times. Coarse ones tick every 2 s.
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000

Stat = list[int]  # Size, mtime, ctime, inode.
KnownHashes = Mapping[str, tuple[Stat, str]]


@dataclass(slots=True)
class Entry:
    raw_path: bytes
    content_hash: str  # Of the bytes, or of the reason that they are not read.
    size: int = 0
    changed_at: float = 0.0
    skipped: str | None = None


class Tree:
    """One scan. `git status` could run the repository's filters, so stat tells which files to hash again."""

    def __init__(self, root: Path, git_dir: Path | None, known: KnownHashes, max_bytes: int, exclude: Path) -> None:
        """`git_dir` is an empty repository to lend to a plain folder, so that its .gitignore files count."""
        self.root = root
        self.entries: dict[str, Entry] = {}
        self.hashes: dict[str, tuple[Stat, str]] = {}
        self.corrections = 0  # Of entries, by `read`.
        self._git_options = (f"--git-dir={git_dir}", f"--work-tree={root}") if git_dir else ()
        self._raw_root = os.fsencode(root)
        self._max_bytes = max_bytes
        self._known = known
        self._started_ns = time.time_ns()
        self._real_folders = {b"": os.path.realpath(root) == str(root)}
        self.ignored = matcher(lines_of(decode(read_settings_file(root, IGNORE_FILE))), IGNORE_FILE)
        is_inside = exclude.is_relative_to(root)
        excluded = (os.fsencode(exclude) + b"/").removeprefix(self._full(b"")) if is_inside else b"\0"
        self._scan(self.git("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"), excluded)

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return git.run(self.root, *self._git_options, *arguments, stdin=stdin)

    def content_hashes(self) -> dict[str, str]:
        return {path: entry.content_hash for path, entry in self.entries.items()}

    def read(self, path: str) -> bytes | None:
        """The file's bytes. If it has changed since the scan, its entry is corrected to what was read."""
        entry = self.entries[path]
        if entry.skipped:
            return None
        try:
            data = _read_regular(self._full(entry.raw_path), self._max_bytes)
        except OSError as error:
            self.entries[path] = _skipped(entry.raw_path, f"unreadable: {error.strerror}", entry.changed_at)
            self.corrections += 1
            return None
        if entry.content_hash != (found := digest_bytes(data)):
            entry.content_hash, entry.size = found, len(data)
            self.corrections += 1
        return data

    def attributes(self, names: Iterable[str]) -> dict[str, set[str]]:
        """Which of these .gitattributes each file has set."""
        if not any(path.endswith(".gitattributes") for path in self.entries):
            return {}
        readable = b"".join(entry.raw_path + b"\0" for entry in self.entries.values() if not entry.skipped)
        fields = self.git("check-attr", "-z", "--stdin", *names, stdin=readable).split(b"\0")
        found: dict[str, set[str]] = {}
        for raw, name, value in zip(fields[0::3], fields[1::3], fields[2::3], strict=False):
            if value in (b"set", b"true"):
                found.setdefault(decode_path(raw), set()).add(name.decode())
        return found

    def _full(self, raw: bytes) -> bytes:
        return self._raw_root + b"/" + raw

    def _scan(self, listing: bytes, excluded: bytes) -> None:
        """Every query comes here, so a file that has not changed costs one stat and as little else as can be."""
        entries, hashes, ignored, top = self.entries, self.hashes, self.ignored, self._full(b"")
        known_of, real_folders = self._known.get, self._real_folders
        for record in listing.split(b"\0")[:-1]:
            raw = record[2:].rstrip(b"/")
            if raw.startswith(excluded):
                continue
            path, folder = decode_path(raw), raw.rpartition(b"/")[0]
            try:
                status = os.lstat(top + raw)
            except OSError as error:
                if not isinstance(error, FileNotFoundError | NotADirectoryError):
                    entries[path] = _skipped(raw, f"unreadable: {error.strerror}")
                elif record.startswith(b"S"):
                    entries[path] = _skipped(raw, "outside the sparse checkout")
                continue
            if not (real_folders.get(folder) or self._is_real_folder(folder)):
                continue  # Git still tracks it, but a link has replaced its folder, and the link is listed.
            size, known = status.st_size, known_of(path)
            signature = [size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
            if ignored(path):
                entries[path] = _skipped(raw, f"listed in {IGNORE_FILE}", status.st_ctime)
            elif known and known[0] == signature and size <= self._max_bytes:
                entries[path], hashes[path] = Entry(raw, known[1], size, status.st_ctime), known
            else:
                self._hash(path, raw, status, signature)
        self.entries = {path: entries[path] for path in sorted(entries)}

    def _hash(self, path: str, raw: bytes, status: os.stat_result, signature: Stat) -> None:
        if reason := self._refusal(status):
            self.entries[path] = _skipped(raw, reason, status.st_ctime)
            return
        entry = self.entries[path] = Entry(raw, "", status.st_size, status.st_ctime)
        tick = _TICK_NS if status.st_ctime_ns % 1_000_000_000 else _COARSE_TICK_NS
        if self.read(path) is not None and status.st_ctime_ns < self._started_ns - tick:
            self.hashes[path] = (signature, entry.content_hash)

    def _refusal(self, status: os.stat_result) -> str | None:
        if stat.S_ISLNK(status.st_mode):
            return "symbolic link"
        if stat.S_ISDIR(status.st_mode):
            return "submodule or nested repository"
        if not stat.S_ISREG(status.st_mode):
            return "not a regular file"
        return f"too large: over {self._max_bytes:,} bytes" if status.st_size > self._max_bytes else None

    def _is_real_folder(self, raw: bytes) -> bool:
        """A loop, as folders can nest deeper than Python's calls can."""
        unknown = []
        while (is_real := self._real_folders.get(raw)) is None:
            unknown.append(raw)
            raw = raw.rpartition(b"/")[0]
        for folder in reversed(unknown):
            is_real = self._real_folders[folder] = is_real and not os.path.islink(self._full(folder))
        return is_real


def read_settings_file(root: Path, name: str) -> bytes:
    """One of Librarian's own files in a repository. Empty if there is none."""
    path = root / name
    if path.is_symlink():
        raise BadInput(f"{name} is a symbolic link, and those are never followed. Make it a file")
    if not path.is_file():
        return b""
    if path.stat().st_size > SETTINGS_FILE_BYTES:
        raise BadInput(f"{name} is over {SETTINGS_FILE_BYTES:,} bytes")
    return _read_regular(os.fsencode(path), SETTINGS_FILE_BYTES)


def _skipped(raw: bytes, reason: str, changed_at: float = 0.0) -> Entry:
    return Entry(raw, digest(reason), changed_at=changed_at, skipped=reason)


def _read_regular(path: bytes, limit: int) -> bytes:
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        # Asking for the limit outright would set that much memory aside for each file.
        data = file.read(min(limit, os.fstat(file.fileno()).st_size))
        return data + file.read(limit - len(data)) if file.peek(1) else data
