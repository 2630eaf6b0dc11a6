"""`feedback`: finds what an id names, and says what is now known of it."""

from librarian.analysis.notes import NOTE
from librarian.analysis.outcomes import OUTCOME, Judged
from librarian.errors import BadInput
from librarian.model.entity import ID_SEPARATOR
from librarian.model.reply import Reply
from librarian.queries.reading import Reading
from librarian.store.ledger import CHECK, Ledger

# From a ledger entry's kind to what the user knows it as.
_KINDS = {NOTE: "claim", CHECK: "check", "answer": "answer"}


def find_judged(reading: Reading, given: str) -> Judged:
    """An entry of the ledger names its files as `paths`, or in its `citations` or `evidence`."""
    if (entry := Ledger(reading.repository).find(given)) and entry.kind in _KINDS:
        kind, subject, body = _KINDS[entry.kind], entry.subject, entry.body
    elif claims := reading.db.rows("SELECT subject, evidence FROM claims WHERE id = $id", id=given):
        kind, subject, body = "claim", claims[0]["subject"], claims[0]
    else:
        raise BadInput(
            f"No claim, answer or check has the id {given[:80]!r}. "
            f"Copy it whole from a reply, or from: {reading.command('export', 'claims')}"
        )
    paths = {
        *body.get("paths", ()),
        *(each.get("path") for each in (*body.get("citations", ()), *body.get("evidence", ()))),
    }
    if kind == "claim":
        paths |= {subject.partition(ID_SEPARATOR)[0]} & reading.snapshot.manifest.files.keys()
    return Judged(given, kind, subject, tuple(sorted(filter(None, paths))))


def feedback_reply(reading: Reading, judged: Judged) -> Reply:
    entries = Ledger(reading.repository).entries(kind=OUTCOME, subject=judged.id)
    outcomes = [entry.body["outcome"] for entry in entries]
    row = {
        "id": judged.id,
        "kind": judged.kind,
        "subject": judged.subject,
        "successes": outcomes.count("success"),
        "failures": outcomes.count("failure"),
        "evidence": [{"kind": "span", "path": path} for path in judged.paths],
    }
    return reading.reply([row], step="outcomes", next=[reading.command("map", "risk")] if row["failures"] else [])
