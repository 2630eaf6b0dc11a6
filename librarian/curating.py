"""Changes to the library, and a new review of the documents. These write into the repository: that is their job."""

from dataclasses import asdict, replace
from pathlib import Path

from librarian.analysis.library import changes
from librarian.analysis.library.catalog import read_catalog
from librarian.analysis.library.changes import Draft
from librarian.errors import BadInput
from librarian.model.reply import Reply
from librarian.opening import Reader
from librarian.queries.docs import docs
from librarian.queries.library import list_library


def add(reader: Reader, draft: Draft) -> Reply:
    return _indexed(reader, changes.add(reader.repository, draft))


def propose(reader: Reader, draft: Draft, folder: Path | None = None) -> Reply:
    proposal = changes.propose(reader.repository, draft, folder)
    with reader.reading(fresh=True) as reading:
        return list_library(reading, only=[proposal])


def approve(reader: Reader, proposal: str) -> Reply:
    return _indexed(reader, changes.approve(reader.repository, proposal))


def deprecate(reader: Reader, wanted: str) -> Reply:
    """An entry, or a proposal that is not wanted."""
    if wanted not in changes.proposals(reader.repository):
        return _indexed(reader, changes.deprecate(reader.repository, wanted))
    with reader.reading(fresh=True) as reading:
        reply = list_library(reading, only=[wanted])
    changes.decline(reader.repository, wanted)
    return replace(reply, results=[row | {"status": "declined"} for row in reply.results], next=())


def fetch(reader: Reader, wanted: str) -> Reply:
    """For an entry that was added on another machine, or whose page has changed."""
    catalog = read_catalog(reader.repository.root)
    if catalog.problem:
        raise BadInput(catalog.problem)
    entry = changes.find(catalog.entries, wanted)
    if not (entry.is_active and entry.location and entry.source != "manual"):
        raise BadInput(f"{entry.id} has nothing to fetch: that needs an active entry with a path or URL")
    changes.take_in(reader.repository, entry.source, entry.location)
    return _indexed(reader, entry.id)


def review_docs(reader: Reader) -> Reply:
    from librarian.understanding.doc_review import review

    if reader.repository.origin:
        raise BadInput(
            f"{reader.repository.name} is a copy of {reader.repository.origin}. Review a checkout of your own"
        )
    with reader.reading(fresh=True) as reading:
        done = review(reader.repository, reading.db, write=True)
    with reader.reading(fresh=True) as reading:
        reply = docs(reading)
    extra = {
        "written": done.is_written,
        "provenance": done.provenance and asdict(done.provenance),
        "rejected": done.rejected,
    }
    return replace(reply, gaps=tuple(done.gaps), extra=reply.extra | extra)


def _indexed(reader: Reader, entry: str) -> Reply:
    """So that it can be asked at once, by meaning too."""
    from librarian.pipeline.embeddings import embed_library

    reader.catch_up()
    embed_library(reader.repository, reader.say)
    with reader.reading(fresh=True) as reading:
        return list_library(reading, only=[entry])
