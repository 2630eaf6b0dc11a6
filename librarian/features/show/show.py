"""Builds the reply of `show`: an entity's source, members and facts."""

from librarian.features.code import calls
from librarian.features.notes.listing import notes_about
from librarian.features.show.domains import domains_of, note_facts
from librarian.model.defeater import Defeater
from librarian.model.reply import Reply, Row
from librarian.repositories import targets
from librarian.repositories.declarations import reads
from librarian.repositories.deprecated import deprecated_paths, deprecation_doubts, marked
from librarian.repositories.listing import left_notes_gaps
from librarian.repositories.reading import FRAMEWORK_GAPS, Reading
from librarian.shipped import sql
from librarian.text import lines_of

_GAPS = ("language", "parsing", "history", *FRAMEWORK_GAPS)


@reads(
    calls.callers, notes_about, gaps=_GAPS, also=lambda target, within, limit, facts: [domains_of] * facts, early=True
)
def show(reading: Reading, target: str, within: str | None, limit: int, facts: bool = True) -> Reply:
    """`limit` bounds each definition's lines of source and members. Without `facts`, its domains hold only notes."""
    found = targets.in_graph(reading, target, within)
    rows = [_describe(reading, entity, limit, facts) for entity in found[: targets.MOST_DEFINITIONS]]
    paths = [row["path"] for row in rows]
    problems = reading.db.rows(sql("queries/show/first_parse_problems"), paths=paths)
    doubts = [doubt for row in rows if not row["callers"] for doubt in calls.caller_doubts(reading, row, False)]
    notes = (fact for row in rows for fact in row["domains"]["tribal"] if fact["source"] == "note")
    said = (fact for row in rows for fact in row["domains"].get("semantics", []) if fact["source"] == "llm")
    doubts += dict.fromkeys(Defeater(**doubt) for fact in (*notes, *said) for doubt in fact["defeaters"])
    deprecated = deprecated_paths(reading.repository.root)
    doubts += deprecation_doubts(marked(row, deprecated) for row in rows)
    return reading.reply(
        rows,
        step="entities",
        total=len(found),
        defeaters=[Defeater("coverage_gap", "medium", row["path"], row["description"]) for row in problems] + doubts,
        gaps=[
            *reading.gaps(_GAPS, about=paths),
            *left_notes_gaps(reading.repository),
        ],
    )


def _describe(reading: Reading, entity: Row, limit: int, facts: bool) -> Row:
    file = reading.db.rows(
        "SELECT role, text FROM files JOIN contents USING (path) WHERE path = $path", path=entity["path"]
    )[0]
    source = lines_of(file["text"])[entity["start_line"] - 1 : entity["end_line"]]
    members = reading.db.rows(
        "SELECT id, name, kind, line FROM graph_entities WHERE parent = $id ORDER BY line, id", id=entity["id"]
    )
    return {
        **entity,
        "role": file["role"],
        "source": "\n".join(source[:limit]),
        "source_truncated": len(source) > limit,
        "members": members[:limit],
        "members_total": len(members),
        **calls.summary(reading, entity["id"]),
        "domains": domains_of(reading, entity) if facts else {"tribal": note_facts(reading, entity)},
    }
