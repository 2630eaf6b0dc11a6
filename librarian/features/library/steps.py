"""Steps that load `library.yaml` and the text of its sources."""

from collections.abc import Iterator
from dataclasses import astuple
from typing import Any

from librarian.digest import digest, digest_bytes
from librarian.engine.context import Context
from librarian.engine.step import Stage, step
from librarian.errors import BadInput
from librarian.features.library.formats import Paragraph, Unreadable
from librarian.features.library.passages import passages
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.shipped import engine_version
from librarian.store.cache import pack
from librarian.store.ledger import Ledger
from librarian.store.library_file.content import Place, read_document, stamp
from librarian.store.library_vectors import embedded_text
from librarian.store.terms import terms


@step(Stage.OBSERVE, Domain.TRIBAL, sources=(Source.DOCUMENTS,))
def library_entries(context: Context) -> None:
    """The approved sources in library.yaml, each with its validation problems."""
    entries = context.observed.library.entries
    rows = ((*astuple(entry)[:-1], entry.is_usable, list(map(str, entry.problems))) for entry in entries)
    context.db.replace("library_entries", rows)


@step(Stage.EXTRACT, Domain.TRIBAL, reads=("library_entries",), sources=(Source.DOCUMENTS,))
def library_passages(context: Context) -> None:
    """The text of the library's active entries, in passages with their page or section."""
    places = context.observed.library_places
    locations = dict(context.db.tuples("SELECT id, location FROM library_entries"))

    def rows(entries: list[str]) -> Iterator[tuple[Any, ...]]:
        for entry in entries:
            found = _passages(context, entry, places[entry])
            if isinstance(found, str):
                yield entry, locations[entry], 0, found, None, None, None, None, [], None
                continue
            for number, each in enumerate(found, 1):
                whole = embedded_text(each.section, each.text)
                yield entry, locations[entry], number, *each, terms(whole).split(), digest(whole)

    keys = {entry: digest(locations[entry], stamp(place)) for entry, place in places.items()}
    context.db.replace_parts("library_passages", "entry", keys, rows)


def _passages(context: Context, entry: str, place: Place) -> list[Paragraph] | str:
    """Or why there are none."""
    if place.fetched:
        return [Paragraph(*each) for each in Ledger(context.observed.repository).body(place.fetched)["passages"]]
    if not place.file:
        return place.lack or []
    try:
        data = read_document(place.file)
        key = digest(engine_version(), place.file.name, digest_bytes(data))
        if (found := context.cache.get("library", key)) is None:
            context.cache.put("library", [(entry, key, pack(found := passages(data, place.file.name)))])
    except (BadInput, Unreadable) as error:
        return str(error)
    return list(found)
