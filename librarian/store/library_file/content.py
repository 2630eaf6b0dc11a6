"""Locates a library entry's document, and checks that this machine may read it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from librarian.digest import digest
from librarian.errors import BadInput
from librarian.store.home import Repository
from librarian.store.ledger import Ledger
from librarian.store.library_file.catalog import Entry

MOST_BYTES = 50_000_000  # Of a document, and of what an EPUB unpacks to. Few books with pictures are larger.
# sql/gaps/library.sql knows these by their endings.
_UNFETCHED = "it has not been fetched on this machine"
_UNALLOWED = "it is outside the repository, and was not added on this machine"
ALLOWED, FETCHED = "library_path", "library_url"  # Kinds of ledger entry, under the resolved path and the URL.


class Place(NamedTuple):
    """With neither `file` nor `fetched`, there is nothing to read, and `lack` says why unless that is as meant."""

    file: Path | None = None
    fetched: str | None = None  # The ledger entry that holds its passages.
    lack: str | None = None


def resolved(root: Path, location: str) -> Path:
    return Path(os.path.realpath(root / os.path.expanduser(location.replace("\0", ""))))


def is_inside(root: Path, file: Path) -> bool:
    """Links are resolved first. Git's own folder holds credentials, and so counts as outside."""
    return file.is_relative_to(root) and ".git" not in (part.lower() for part in file.relative_to(root).parts)


def path_in(root: Path, location: str) -> str | None:
    """As the index names the file, however the entry spells it."""
    file = resolved(root, location)
    return file.relative_to(root).as_posix() if file.is_relative_to(root) else None


def places_of(repository: Repository, entries: Iterable[Entry]) -> dict[str, Place]:
    """A file is read for the first entry that names it, or a short list could fill the index with copies of one."""
    places, first = {}, dict[Path, str]()
    for entry in entries:
        place = place_of(repository, entry)
        owner = first.setdefault(place.file, entry.id) if place.file else entry.id
        places[entry.id] = place if owner == entry.id else Place(lack=f"it is the same file as {owner}")
    return places


def place_of(repository: Repository, entry: Entry) -> Place:
    if entry.source == "manual":
        return Place()
    if not entry.location:
        return Place(lack="it has no location")
    ledger = Ledger(repository)
    if entry.source == "url":
        fetches = ledger.entries(kind=FETCHED, subject=entry.location)
        return Place(fetched=fetches[-1].body["passages"]) if fetches else Place(lack=_UNFETCHED)
    file = resolved(repository.root, entry.location)
    if not is_inside(repository.root, file) and not ledger.entries(kind=ALLOWED, subject=str(file)):
        return Place(lack=_UNALLOWED)
    return Place(file) if os.path.isfile(file) else Place(lack="there is no such file")


def read_document(file: Path) -> bytes:
    if not os.path.isfile(file):
        raise BadInput(f"{file} is not a file")
    try:
        with open(file, "rb") as opened:
            return opened.read(MOST_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{file} cannot be read: {error.strerror}") from error


def stamp(place: Place) -> str:
    """Changes whenever the text may have."""
    try:
        status = place.file and place.file.stat()
    except OSError:
        status = None
    return digest(place, status and (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
