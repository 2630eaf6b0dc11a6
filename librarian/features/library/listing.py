"""`library list`: the library's entries and pending proposals."""

from collections.abc import Collection
from dataclasses import asdict

from librarian.features.library.entries import proposals
from librarian.model.confidence import deterministic
from librarian.model.gap import Gap
from librarian.model.reply import Reply
from librarian.repositories.declarations import reads
from librarian.repositories.reading import Reading
from librarian.store.library_file.catalog import FILE, Catalog, read_catalog


@reads("library_entries", "library_passages", gaps=("library",))
def list_library(reading: Reading, limit: int | None = None, only: Collection[str] = ()) -> Reply:
    """As the file is now. A proposal has the status `proposed`, and its own kind of id."""
    catalog = read_catalog(reading.repository.root)
    counts = dict(reading.db.tuples("SELECT entry, max(number) FROM library_passages GROUP BY entry"))
    rows = [
        asdict(entry)
        | {"problems": list(map(str, entry.problems)), "is_usable": entry.is_usable}
        | {"passages": counts.get(entry.id, 0) if entry.is_active else 0}
        for entry in catalog.entries
    ]
    waiting = proposals(reading.repository)
    rows += [
        {"id": key, **asdict(draft), "status": "proposed", "source": draft.source, "passages": 0}
        for key, draft in waiting.items()
    ]
    rows = [row for row in rows if not only or row["id"] in only]
    return reading.reply(
        rows[:limit],
        step="library_entries",
        total=len(rows),
        confidence=deterministic(),
        gaps=[*unreadable(catalog), *reading.gaps(["library"], about=list(only) or None)],
        next=[reading.command("library", "approve", row["id"]) for row in rows if row["id"] in waiting][:1],
    )


def unreadable(catalog: Catalog) -> list[Gap]:
    return [Gap("library", "high", (FILE,), f"{catalog.problem}.", f"Correct {FILE}")] if catalog.problem else []
