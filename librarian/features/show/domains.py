"""Collects the map rows about an entity, grouped into twelve domains such as history, risk and testing."""

from librarian.features.llm.lookup import known
from librarian.features.notes.listing import notes_about
from librarian.model.reply import Row
from librarian.repositories.reading import Reading
from librarian.shipped import sql
from librarian.store.database import quoted

MOST_FACTS = 3  # From each map. `librarian map NAME TARGET` has them all.
MOST_NOTES = 20

# Each domain's maps. In those marked True, an entity takes its file's rows after its own.
DOMAINS: dict[str, dict[str, bool]] = {
    "identity": {"identity": False},
    "semantics": {"contract": False, "runtime_behavior": False},
    "structure": {},
    "relationships": {"api": False, "data_flow": False},
    "history": {"evolution": True},
    "ownership": {"ownership": True},
    "risk": {"risk": True},
    "testing": {"test_coverage": False},
    "security": {"security": False},
    "rationale": {"rationale": True},
    "tribal": {"project_planning": False},
    "quality": {"quality": False, "performance": False},
}


def domains_of(reading: Reading, entity: Row) -> dict[str, list[Row]]:
    """Rows of maps, each with its `source`. An empty list means that nothing is known, which is not good news."""
    found = {
        domain: [row for name, with_file in maps.items() for row in _rows(reading, name, entity, with_file)]
        for domain, maps in DOMAINS.items()
    }
    if entity["doc"]:
        quote = " ".join(entity["doc"].partition("\n\n")[0].split())
        found["semantics"].insert(0, {"source": "doc", "subject": entity["id"], "origin": "quoted", "quote": quote})
    found["semantics"][:0] = [{"source": "llm", "subject": entity["id"], **row} for row in known(reading, entity)]
    for domain in ("structure", "relationships"):
        rows = reading.db.rows(sql(f"queries/show/{domain}"), id=entity["id"], path=entity["path"])
        found[domain][:0] = [{"source": "index", **row} for row in rows]
    found["tribal"][:0] = note_facts(reading, entity)
    return found


def note_facts(reading: Reading, entity: Row) -> list[Row]:
    return [{"source": "note", **note} for note in notes_about(reading, [entity["id"]])[-MOST_NOTES:]]


def _rows(reading: Reading, name: str, entity: Row, with_file: bool) -> list[Row]:
    step = reading.snapshot.manifest.steps[name]
    query = sql("queries/show/facts").format(map=quoted(name), order=step.order or "subject")
    rows = reading.db.rows(query, id=entity["id"], other=entity["path" if with_file else "id"], most=MOST_FACTS)
    return [{"source": name, **row} for row in rows]
