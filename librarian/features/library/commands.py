"""`library add`, `propose`, `approve`, `deprecate` and `fetch`. These can write `library.yaml` in the repository."""

from dataclasses import replace
from pathlib import Path

from librarian.errors import BadInput
from librarian.features.library import entries
from librarian.features.library.entries import Draft
from librarian.features.library.listing import list_library
from librarian.model.reply import Reply
from librarian.repositories.declarations import tables_of
from librarian.repositories.opening import CatchUp, Reader
from librarian.store.library_file.catalog import read_catalog


def add(reader: Reader, draft: Draft) -> Reply:
    return _indexed(reader, entries.add(reader.repository, draft))


def propose(reader: Reader, draft: Draft, folder: Path | None = None) -> Reply:
    proposal = entries.propose(reader.repository, draft, folder)
    with reader.reading(tables_of(list_library), CatchUp.ALWAYS) as reading:
        return list_library(reading, only=[proposal])


def approve(reader: Reader, proposal: str) -> Reply:
    return _indexed(reader, entries.approve(reader.repository, proposal))


def deprecate(reader: Reader, wanted: str) -> Reply:
    """An entry, or a proposal that is not wanted."""
    if wanted not in entries.proposals(reader.repository):
        return _indexed(reader, entries.deprecate(reader.repository, wanted))
    with reader.reading(tables_of(list_library), CatchUp.ALWAYS) as reading:
        reply = list_library(reading, only=[wanted])
    entries.decline(reader.repository, wanted)
    return replace(reply, results=[row | {"status": "declined"} for row in reply.results], next=())


def fetch(reader: Reader, wanted: str) -> Reply:
    """For an entry that was added on another machine, or whose page has changed."""
    catalog = read_catalog(reader.repository.root)
    if catalog.problem:
        raise BadInput(catalog.problem)
    entry = entries.find(catalog.entries, wanted)
    if not (entry.is_active and entry.location and entry.source != "manual"):
        raise BadInput(f"{entry.id} has nothing to fetch: that needs an active entry with a path or URL")
    entries.take_in(reader.repository, entry.source, entry.location)
    return _indexed(reader, entry.id)


def _indexed(reader: Reader, entry: str) -> Reply:
    """So that it can be asked at once, by meaning too."""
    from librarian.features.search.embeddings import embed_library

    reader.catch_up()
    embed_library(reader.repository, reader.say)
    with reader.reading(tables_of(list_library), CatchUp.ALWAYS) as reading:
        return list_library(reading, only=[entry])
