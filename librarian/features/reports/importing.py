"""Reads report files and stores them in the ledger."""

import dataclasses
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from posixpath import dirname

from librarian.digest import digest, digest_bytes
from librarian.engine.observation import Observation
from librarian.errors import BadInput
from librarian.features.reports import stored
from librarian.features.reports.stored import Record, Report
from librarian.languages.catalog import is_code_path
from librarian.sources import git
from librarian.sources.blobs import read_blobs
from librarian.sources.reports.files import MOST_BYTES
from librarian.sources.reports.formats import Read, read_report
from librarian.sources.reports.paths import PathMatcher
from librarian.sources.reports.records import Malformed
from librarian.store.ledger import Ledger
from librarian.text import decode, decode_path, is_binary

_SAME_MOMENT_SECONDS = 2  # Some file systems keep times no finer than this.

_SCOPES: dict[str, Callable[[Record], str]] = {
    "coverage_lines": lambda record: record["path"],
    "test_results": lambda record: record["path"] or record["suite"],
    "findings": lambda record: record["tool"],
    "advisories": lambda _: "",
    "spans": lambda record: record["service"],
    "profile_frames": lambda _: "",
    "work_items": lambda record: f"{record['kind']} {record['number']}",
}


@dataclass(frozen=True)
class Opened:
    name: str
    text: str
    content: str
    written_at: float


def ingest(observed: Observation, files: Sequence[Path], revision: str | None) -> list[tuple[Report, bool]]:
    """Each report, and whether it was new. All are read before any is stored, so a bad one changes nothing."""
    commit = _commit(observed, revision) if revision is not None else None
    loaded = []
    for file in files:
        try:
            opened = _open(observed, file)
            loaded.append((opened, read_report(opened.text)))
        except Malformed as error:
            raise BadInput(f"{file} cannot be imported: {error}.\nNothing was changed.") from error
    ledger, outcomes = Ledger(observed.repository), []
    for opened, read in loaded:
        known = stored.imported(ledger)
        standing = [known[each] for each in stored.standing(known, observed.repository.name)]
        current = [*standing, *_last_named(observed, known, opened.name).values()]
        same = next((r for r in current if r.content == opened.content and commit in (None, r.commit)), None)
        outcomes.append((same or _store(observed, opened, read, commit), same is None))
    return outcomes


def import_configured(observed: Observation) -> dict[str, str]:
    """Imports each report named in librarian.toml whose text is new. Returns why any of them could not be."""
    problems, known = {}, stored.imported(Ledger(observed.repository))
    for file in observed.report_files:
        try:
            opened = _open(observed, file)
            if all(last.content != opened.content for last in _last_named(observed, known, opened.name).values()):
                _store(observed, opened, read_report(opened.text), None)
        except Malformed as error:
            problems[_name(observed, file)] = str(error)
    return problems


def _name(observed: Observation, file: Path) -> str:
    full, root = file.absolute().parent.resolve() / file.name, observed.repository.root
    return decode_path(os.fsencode(full.relative_to(root) if full.is_relative_to(root) else file.name))


def _open(observed: Observation, file: Path) -> Opened:
    try:
        with file.open("rb") as stream:
            status = os.fstat(stream.fileno())
            data = b"" if status.st_size > MOST_BYTES else stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise Malformed(str(error.strerror).lower()) from error
    if max(status.st_size, len(data)) > MOST_BYTES:
        raise Malformed(f"it is over {MOST_BYTES:,} bytes")
    if is_binary(data):
        raise Malformed("it is binary. Unpack it, or have its tool write one of the text formats")
    text = decode(data)
    return Opened(_name(observed, file), text, digest(text), status.st_mtime)


def _last_named(observed: Observation, known: dict[str, Report], name: str) -> dict[str, Report]:
    """Of this checkout, or else two worktrees would go on replacing each other's."""
    wanted = name, observed.repository.name
    return dict([item for item in known.items() if (item[1].name, item[1].checkout) == wanted][-1:])


def _store(observed: Observation, opened: Opened, read: Read, commit: str | None) -> Report:
    ledger, entries = Ledger(observed.repository), observed.tree.entries
    matcher = PathMatcher(entries, str(observed.repository.root), dirname(opened.name))
    records, unmatched = _placed(read, matcher)
    paths = {record["path"] for record in records if record.get("path")}
    if read.kind in stored.OF_ALL_CODE:
        paths.update(filter(is_code_path, entries))
    if commit := commit or _committed_with(observed, opened.name):
        files = _hashes_at(observed, commit, sorted(paths))
    else:
        files = {path: _hash_unless_newer(observed, path, opened.written_at) for path in paths}
    report = Report(
        opened.name,
        read.kind,
        read.format,
        opened.content,
        commit or observed.refs.head,
        observed.repository.name,
        len(records),
        stored.store_records(ledger, opened.name, records),
        sorted({*read.scopes, *(record["scope"] for record in records)}),
        files,
        unmatched,
        next(iter(_last_named(observed, stored.imported(ledger), opened.name)), None),
    )
    ledger.record(stored.REPORT, opened.name, dataclasses.asdict(report))
    return report


def _placed(read: Read, matcher: PathMatcher) -> tuple[list[Record], list[str]]:
    """The records with the tree's paths and their scopes, and the paths that matched nothing."""
    matched = matcher.match((record["path"] for record in read.records if record.get("path")), read.roots)
    records: list[Record] = [
        record | {"path": matched.get(record["path"])} if "path" in record else record for record in read.records
    ]
    if read.kind == "test_results":
        suites = {record["suite"] for record in records if not record["path"]}
        files = matcher.match(suite for suite in suites if "." in suite)
        files |= {suite: found[0] for suite in suites if not files.get(suite) and (found := matcher.module(suite))}
        records = [record | {"path": record["path"] or files.get(record["suite"])} for record in records]
    if read.kind == "coverage_lines":
        ids = _test_ids({test for record in records for test in record["tests"]}, matcher)
        records = [
            record | {"tests": {ids[test]: lines for test, lines in record["tests"].items()}}
            for record in records
            if record["path"]
        ]
    scoped = [record | {"scope": _SCOPES[read.kind](record)} for record in records]
    return scoped, sorted(path for path, found in matched.items() if not found)


def _test_ids(contexts: set[str], matcher: PathMatcher) -> dict[str, str]:
    """pytest-cov writes `path::Class::name`, and coverage.py `module.Class.name`. Others are kept as they are."""
    files = matcher.match(context.partition("::")[0] for context in contexts if "::" in context)
    ids = {}
    for context in contexts:
        file, separator, name = context.partition("::")
        path, name = (files[file], name.replace("::", ".")) if separator else matcher.module(context) or (None, "")
        ids[context] = f"{path}::{name}" if path and name else context
    return ids


def _hash_unless_newer(observed: Observation, path: str, written_at: float) -> str:
    """A file saved after the report was written may not be what the report saw."""
    entry = observed.tree.entries[path]
    try:
        saved_at = os.lstat(observed.repository.root / os.fsdecode(entry.raw_path)).st_mtime
    except OSError:
        return entry.content_hash
    return "" if saved_at > written_at + _SAME_MOMENT_SECONDS else entry.content_hash


def _commit(observed: Observation, revision: str) -> str:
    try:
        found = git.run(observed.repository.root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except git.GitError as error:
        raise BadInput(f"{revision} is not a commit of {observed.repository.name}") from error
    return found.decode().strip()


def _committed_with(observed: Observation, name: str) -> str | None:
    """A report that is checked in is as old as its commit, whatever time the checkout gave its file."""
    entry, head = observed.tree.entries.get(name), observed.refs.head
    if not entry or not head or _hashes_at(observed, head, [name]).get(name) != entry.content_hash:
        return None
    try:
        return git.run(observed.repository.root, "rev-list", "-1", head, "--", name).decode().strip() or None
    except git.GitError:  # Old commits or folders cannot be read, so only the file's time is known.
        return None


def _hashes_at(observed: Observation, commit: str, paths: list[str]) -> dict[str, str]:
    """Texts are compared, so a checkout's line ends do not count as a change."""
    tree, hashes = observed.tree, {}
    blobs = read_blobs(observed.repository.root, [(commit, path) for path in paths])
    for path, blob in zip(paths, blobs, strict=True):
        if blob is None:
            hashes[path] = ""
        elif (now := tree.read(path)) is None or decode(now) == decode(blob):
            hashes[path] = tree.entries[path].content_hash
        else:
            hashes[path] = digest_bytes(blob)
    return hashes
