"""Checks that the evidence cited by a reply's map rows exists. Checking all rows at build time would be slow."""

from dataclasses import asdict

from librarian.model.defeater import Defeater, Severity
from librarian.model.reply import Row
from librarian.shipped import sql
from librarian.store.database import Database

_FIELDS = ("kind", "path", "line", "end_line", "ref")


def mark_unverified(db: Database, rows: list[Row]) -> None:
    """Adds a defeater to each row that cites a file, line, commit or report that the snapshot does not have."""
    cited = [(number, pointer) for number, row in enumerate(rows) for pointer in row["evidence"]]
    columns = {f"{field}s": [pointer.get(field) for _, pointer in cited] for field in _FIELDS}
    found = db.tuples(sql("queries/maps/unresolved_evidence"), numbers=[number for number, _ in cited], **columns)
    for number, count, cause in found:
        row = rows[number]
        severity: Severity = "high" if count == len(row["evidence"]) else "low"
        row["defeaters"].append(asdict(Defeater("coverage_gap", severity, row["subject"], f"Unverified: {cause}")))
