"""`owners`: the declared owners and the experts for a file, folder or component."""

from librarian.model.confidence import absent
from librarian.model.defeater import Defeater
from librarian.model.reply import Reply
from librarian.repositories import targets
from librarian.repositories.declarations import reads
from librarian.repositories.reading import Reading
from librarian.shipped import sql


@reads(targets.resolve, "ownership", gaps=("history", "ownership"))
def owners(reading: Reading, target: str, within: str | None) -> Reply:
    """For a file, a folder or a component. A definition has the owners of its file."""
    query = sql("queries/history/owners")
    rows = reading.db.rows(query, subjects=[targets.repository_path(reading, target)]) if target.strip() else []
    total = len(rows)
    if not rows:
        paths = list(dict.fromkeys(entity["path"] for entity in targets.resolve(reading, target, within)))
        rows, total = reading.db.rows(query, subjects=paths[: targets.MOST_DEFINITIONS]), len(paths)
    return reading.reply(
        rows,
        step="ownership",
        total=total,
        confidence=absent(rows[0]["confidence"]["reason"]),
        defeaters=[Defeater(**defeater) for row in rows for defeater in row["defeaters"]],
        gaps=reading.gaps(["history", "ownership"]),
        next=[reading.command("history", row["subject"]) for row in rows[:1] if row["kind"] == "file"],
    )
