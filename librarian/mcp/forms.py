"""Each kind of reply: its schema, and the command line's way of printing it."""

from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from librarian import api
from librarian.cli import (
    adding,
    advising,
    asking,
    call_lists,
    judging,
    notes,
    orienting,
    past,
    predicting,
    review_text,
    shelving,
    tables,
)
from librarian.cli.domains import write_domains
from librarian.cli.output import place, write
from librarian.cli.selecting import render_selection
from librarian.mcp.fitting import Form
from librarian.model.entity import ID_SEPARATOR
from librarian.model.reply import Row

R = TypeVar("R")

_LONGEST_SIGNATURE = 120


class Answer(BaseModel, Generic[R]):
    """`more` says what was left out, and how to get it. Defeaters are reasons for doubt, and gaps what is not known."""

    summary: str
    more: str | None
    repo: str
    commit: str | None
    results: list[R]
    total: int
    truncated: bool
    confidence: api.Confidence
    defeaters: list[api.Defeater]
    gaps: list[api.Gap]
    next: list[str]


class Source(api.Entity):
    """`source` is lines `start_line` to `last_line`."""

    start_line: int
    last_line: int
    source: str
    outline: list[str]
    callers_total: int
    domains: dict[str, list[dict[str, Any]]]


def _write_source(reply: Row) -> None:
    for row in reply["results"]:
        write(f"{row['id']} ({row['kind']}, to line {row['end_line']}, {row['callers_total']:,} known callers)")
        for number, line in enumerate(row["source"].split("\n"), row["start_line"]):
            write(f"{number} {line}")
        if row["outline"]:
            write(f"Outline: {'; '.join(row['outline'])}")
        write_domains(row)
        write()


def _write_hits(reply: Row) -> None:
    """With signatures, by which an agent can choose among them without reading each."""
    for row in reply["results"]:
        chance = f"chance {row['confidence']['value']:.2f}" if "confidence" in row else None
        name = row["id"].partition(ID_SEPARATOR)[2] if "id" in row else None
        signature = " ".join((row.get("signature") or row.get("kind") or row["role"]).split())[:_LONGEST_SIGNATURE]
        notes = [signature, chance, "[deprecated]" if row.get("deprecated") else None]
        write("  ".join(filter(None, [f"{row['score']:.2f}", row.get("repo"), place(row), name, *notes])))


def _keys(row_type: type) -> set[str]:
    return set(row_type.__annotations__)


def _answered(reply: Row) -> str:
    return f"Answer {reply['id']}." if reply["answered"] else "The evidence has no answer."


_PASSAGE, _IMPACT, _TEST = _keys(api.Passage), _keys(api.Impact), _keys(api.SelectedTest)

OVERVIEW = CONTEXT = Form(orienting.write_passages, _PASSAGE, "passage", has_pages=False)
OVERVIEW_OF = Form(orienting.write_path, _PASSAGE, "passage", has_pages=False)
METHOD = Form(advising.write_pack, _keys(api.Statement), "line", has_pages=False)
HITS = Form(_write_hits, _keys(api.Hit))
SOURCE = Form(_write_source, _keys(Source), "definition", has_pages=False)
TRACES = {
    "references": Form(call_lists.write_references, _keys(api.Reference), "reference"),
    "callers": Form(call_lists.write_callers, _keys(api.Call), "caller"),
    "callees": Form(call_lists.write_callees, _keys(api.Call), "callee"),
}
COMMITS = Form(past.write_commits, _keys(api.Change), "commit")
OWNERS = Form(past.write_owners, _keys(api.Ownership))
IMPACTS = {  # By whether there are targets, and whether tests are wanted.
    (True, False): Form(predicting.write_impact, _IMPACT),
    (True, True): Form(render_selection, _TEST, "test"),
    (False, False): Form(predicting.write_change, _IMPACT),
    (False, True): Form(predicting.write_change_tests, _TEST, "test"),
}
ANSWER = Form(asking.write_answer, _keys(api.Statement), "statement", _answered, has_pages=False)
VERDICT = Form(
    review_text.verdict,
    _keys(api.Finding),
    "finding",
    lambda reply: " ".join([f"Verdict: {reply['verdict']}.", *reply["reasons"][:3]]),
    has_pages=False,
)
MAP = Form(tables.write_map, noun="row")
TABLE = Form(tables.write_rows, noun="row")
NOTED = Form(adding.write_noted, headline=lambda _: "The note is stored.")
NOTES = Form(notes.write_notes, _keys(api.Note), "note")
WITHDRAWN = Form(notes.write_removed, headline=lambda _: "The note is erased.")
RECORDED = Form(judging.write_feedback, headline=lambda _: "The feedback is stored.")
PROPOSED = Form(shelving.write_changed, headline=lambda _: "The proposal is waiting for a person.")
STORING = (NOTED, WITHDRAWN, RECORDED, PROPOSED)
