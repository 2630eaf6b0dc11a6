"""Adds, proposes, approves and deprecates library entries. Entries are never deleted, and ids are never reused."""

import codecs
import fcntl
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from librarian.errors import BadInput
from librarian.features.library import editing
from librarian.features.library.fetching import fetch, is_web_address
from librarian.features.library.formats import Paragraph, Unreadable
from librarian.features.library.passages import passages
from librarian.sources.documents import storable
from librarian.sources.secrets import mask
from librarian.sources.tree import SETTINGS_FILE_BYTES, read_settings_file
from librarian.store.files import exclusive_lock, write_in_repository
from librarian.store.home import Repository
from librarian.store.ledger import BULK, LIBRARY_ID, LIBRARY_PROPOSAL, Ledger
from librarian.store.library_file import content, fields
from librarian.store.library_file.catalog import FILE, READERS, Entry, parse
from librarian.text import encoding_of

_LONGEST_VALUE = 2_000
_PROPOSAL_DIGITS = 8


@dataclass(frozen=True)
class Draft:
    """An entry before it has an id. A `location` is a URL, or a path from the current folder."""

    title: str
    location: str | None = None
    author: str | None = None
    isbn: str | None = None
    type: str | None = None
    scope: tuple[str, ...] = ()
    read_id: str | None = None
    priority: int | None = None
    evidence_tier: str | None = None
    notes: str | None = None

    @property
    def source(self) -> str:
        return "manual" if not self.location else "url" if is_web_address(self.location) else "path"


def add(repository: Repository, draft: Draft, proposal: str | None = None) -> str:
    """Reads or fetches the document first, so that one that cannot be used is refused. Returns the new id."""
    draft = draft if proposal else _checked(repository, draft)
    with _editing(repository) as (text, _, _):
        _refuse_duplicate(parse(text), draft)
    take_in(repository, draft.source, draft.location)
    ledger = Ledger(repository)
    with _editing(repository) as (text, is_unicode, write):
        entries = parse(text)
        _refuse_duplicate(entries, draft)
        if proposal and proposal not in proposals(repository):
            raise BadInput(f"The proposal {proposal} has just been approved")
        taken = [entry.id for entry in entries] + [each.subject for each in ledger.entries(kind=LIBRARY_ID)]
        number = 1 + max(
            (int(found[1]) for each in taken if (found := re.match(r"LIB\W?(\d{1,4})\b", each, re.I))), default=0
        )
        if number > fields.MOST_ENTRIES:
            raise BadInput(f"All {fields.MOST_ENTRIES:,} ids have been given")
        given = {
            name: list(value) if name == "scope" else value
            for name, value in asdict(draft).items()
            if value not in (None, "", ())
        }
        values = {
            "id": f"LIB-{number:04}",
            "title": draft.title,
            "type": draft.type,
            "status": "active",
            "source": draft.source,
        }
        write(editing.with_entry(text, values | given | {"added_at": date.today()}, is_unicode))
        ledger.record(LIBRARY_ID, str(values["id"]), {"proposal": proposal})
    return str(values["id"])


def propose(repository: Repository, draft: Draft, folder: Path | None = None) -> str:
    """Neither reads nor fetches anything. A path is from `folder`, or the current one. Returns the proposal's id."""
    draft = _checked(repository, draft, folder)
    with _editing(repository) as (text, _, _):
        _refuse_duplicate(parse(text), draft)
    ledger, subject = Ledger(repository), draft.title
    # The same draft has the same id, so one that was settled is proposed anew under that id.
    while (key := ledger.record(LIBRARY_PROPOSAL, subject, asdict(draft))[:_PROPOSAL_DIGITS]) in _settled(ledger):
        subject = key
    return key


def proposals(repository: Repository) -> dict[str, Draft]:
    """Those that are waiting."""
    ledger = Ledger(repository)
    settled = _settled(ledger)
    made = {each.id[:_PROPOSAL_DIGITS]: Draft(**each.body) for each in ledger.entries(kind=LIBRARY_PROPOSAL)}
    return {key: replace(draft, scope=tuple(draft.scope)) for key, draft in made.items() if key not in settled}


def _settled(ledger: Ledger) -> set[str]:
    return {each.body["proposal"] for each in ledger.entries(kind=LIBRARY_ID)}


def decline(repository: Repository, proposal: str) -> None:
    """It is settled, and given no id."""
    Ledger(repository).record(LIBRARY_ID, "", {"proposal": proposal})


def approve(repository: Repository, proposal: str) -> str:
    if (draft := proposals(repository).get(proposal)) is None:
        raise BadInput(f"No proposal {proposal[:40]} is waiting. See: librarian library list")
    return add(repository, draft, proposal)


def deprecate(repository: Repository, wanted: str) -> str:
    with _editing(repository) as (text, _, write):
        entries = parse(text)
        entry = find(entries, wanted)
        if entry.status != "deprecated":
            write(editing.with_status(text, entries.index(entry), "deprecated"))
    return entry.id


def find(entries: list[Entry], wanted: str) -> Entry:
    found = [entry for entry in entries if entry.id.upper() == wanted.upper()]
    if len(found) != 1:
        cause = f"{len(found)} entries have the id {wanted}" if found else f"There is no entry {wanted[:40]}"
        raise BadInput(f"{cause}. See: librarian library list")
    return found[0]


def take_in(repository: Repository, source: str | None, location: str | None) -> None:
    """A person's leave to read a path, or to fetch a URL now."""
    if source == "manual" or not location:
        return
    ledger = Ledger(repository)
    if source == "url":
        fetched = ledger.record(BULK, location, {"passages": _passages(location, *fetch(location))})
        ledger.record(content.FETCHED, location, {"passages": fetched, "at": datetime.now(UTC).isoformat()})
        return
    file = content.resolved(repository.root, location)
    _passages(location, content.read_document(file), file.name)
    if not content.is_inside(repository.root, file):
        ledger.record(content.ALLOWED, str(file), {})


def _passages(location: str, data: bytes, name: str) -> list[Paragraph]:
    try:
        return passages(data, name)
    except Unreadable as error:
        raise BadInput(f"{location} cannot be read: {error}") from error


def _checked(repository: Repository, draft: Draft, folder: Path | None = None) -> Draft:
    """With each value in its usual spelling, and a path inside the repository given from its root."""
    for name, value in asdict(draft).items():
        text = ", ".join(value) if name == "scope" else str(value or "")
        if storable(text) != text:
            raise BadInput(f"{name} is not valid UTF-8")
        if len(text) > _LONGEST_VALUE:
            raise BadInput(f"{name} is over {_LONGEST_VALUE:,} characters")
        if mask(text).text != text or (name == "location" and re.match(r"https?://[^/]*@", text, re.I)):
            raise BadInput(f"{name} seems to hold a password or key, and {FILE} is shared. Leave that out")
    if not draft.title.strip():
        raise BadInput("The title is empty")
    read: dict[str, Any] = {"type": "book" if draft.isbn else "reference"}
    for name in ("isbn", "read_id", "priority", "type"):
        try:
            if (value := getattr(draft, name)) not in (None, ""):
                read[name] = READERS[name](str(value).strip())
        except ValueError as error:
            raise BadInput(f"{name} {error}") from error
    scope = tuple(topic.strip() for each in draft.scope for topic in each.split(",") if topic.strip())
    location = _location(repository.root, folder or Path.cwd(), draft)
    return replace(draft, **read, title=draft.title.strip(), scope=scope, location=location)


def _location(root: Path, folder: Path, draft: Draft) -> str | None:
    if draft.source != "path" or not draft.location:
        return draft.location
    if len(urlsplit(draft.location).scheme) > 1 and "://" in draft.location:
        raise BadInput(f"{draft.location} is neither a path nor an http or https address")
    file = content.resolved(folder, draft.location)
    if not os.path.lexists(file):
        file = content.resolved(root, draft.location)
    return file.relative_to(root).as_posix() if file.is_relative_to(root) else str(file)


def _refuse_duplicate(entries: list[Entry], draft: Draft) -> None:
    for entry in entries:
        for name in ("isbn", "location"):
            if entry.status == "active" and getattr(draft, name) and getattr(draft, name) == getattr(entry, name):
                raise BadInput(f"{entry.id} ({entry.title}) has the same {name}")


@contextmanager
def _editing(repository: Repository) -> Iterator[tuple[str, bool, Callable[[str], None]]]:
    """The file's text as it is, whether it can hold any character, and how to write it back in its own encoding."""
    if repository.origin:
        raise BadInput(f"{repository.name} is a copy of {repository.origin}. Change {FILE} in a checkout of your own")
    # The first lock is for other worktrees, which share the ids. The second is for other homes.
    with exclusive_lock(repository.family_folder / "library.lock"), _locked_folder(repository.root):
        data = read_settings_file(repository.root, FILE)
        encoding = encoding_of(data)
        if data.startswith(codecs.BOM_UTF16_BE):  # Python's "utf-16" would write it back in the machine's byte order.
            encoding = "utf-16-be"

        def write(text: str) -> None:
            if len(changed := text.encode(encoding)) > SETTINGS_FILE_BYTES:
                raise BadInput(f"{FILE} would be over {SETTINGS_FILE_BYTES:,} bytes")
            write_in_repository(repository.root, FILE, changed)

        try:
            text = data.decode(encoding)
        except UnicodeDecodeError as error:
            raise BadInput(f"{FILE} is not valid {encoding}") from error
        yield text, encoding.startswith("utf"), write


@contextmanager
def _locked_folder(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
