"""Steps for the library of approved sources, and for the feedback on a project's documents."""

from collections.abc import Iterator
from dataclasses import astuple
from typing import Any

from librarian.analysis.docs.feedback import MISSING, TEMPLATE
from librarian.analysis.docs.required import is_bare_template, required
from librarian.analysis.docs.tiers import tier_of
from librarian.analysis.library.content import Place, read_document, stamp
from librarian.analysis.library.formats import Paragraph, Unreadable
from librarian.analysis.library.passages import passages
from librarian.analysis.library.vectors import embedded_text
from librarian.analysis.terms import terms
from librarian.digest import digest, digest_bytes
from librarian.errors import BadInput
from librarian.model.source import Source
from librarian.model.staleness import Domain
from librarian.pipeline.context import Context
from librarian.pipeline.step import Stage, step
from librarian.shipped import engine_version
from librarian.store.cache import pack
from librarian.store.ledger import Ledger
from librarian.text import counted

_LINKS_NAMED = 5


@step(Stage.OBSERVE, Domain.TRIBAL, sources=(Source.DOCUMENTS,))
def library_entries(context: Context) -> None:
    """The approved sources in library.yaml, each with what is wrong with it."""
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


@step(
    Stage.VALIDATE,
    Domain.QUALITY,
    reads=("files", "contents", "page_problems"),
    sources=(Source.SETTINGS, Source.DOCUMENTS),
)
def doc_feedback(context: Context) -> None:
    """The documentation tier: whether each required document is sound, and what the last review said."""
    files = {row["path"]: row for row in context.db.rows("SELECT path, language, skipped FROM files")}
    documents = []
    for name, path in required(context.observed.project.docs.required, files).items():
        fault, detail = _fault(context, files[path]) if path else (MISSING, f"There is no {name}.")
        documents.append({"name": name, "path": path, "fault": fault, "detail": detail})
    feedback = context.observed.doc_feedback.feedback
    tier = tier_of(not any(each["fault"] for each in documents), feedback)
    has_review = bool(feedback and feedback.is_review)
    context.db.replace("doc_feedback", [(tier, documents, has_review, list(feedback.risks if feedback else ()))])


def _fault(context: Context, file: dict[str, Any]) -> tuple[str | None, str | None]:
    path = file["path"]
    if file["skipped"]:  # It is present, as when it is a symbolic link, and no more can be told.
        return None, f"{path} is not read: {file['skipped']}."
    if is_bare_template(context.texts([path])[path], file["language"]):
        return TEMPLATE, f"{path} has little but headings and placeholders."
    query = "SELECT line, target FROM page_problems WHERE kind = 'broken_link' AND path = $path ORDER BY ALL"
    if broken := context.db.tuples(query, path=path):
        named = ", ".join(f"{target} ({path}:{line})" for line, target in broken[:_LINKS_NAMED])
        return f"fix {counted(len(broken), 'broken link')}", f"These lead nowhere: {named}."
    return None, None
