"""Fits a reply into a token budget. Clients show agents either its text or its JSON, so each must fit."""

import json
from bisect import bisect_right
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from librarian.features.context.budget import CHARACTERS_PER_TOKEN
from librarian.model.reply import Row
from librarian.printout import Printout, Render, confidence_cell, doubt_lines, gap_line
from librarian.repositories.masked_lines import UNPLACED
from librarian.text import counted, printable

SMALLEST_BUDGET = 500
# The items of a list and the characters of a text that are kept, tried in turn until the first row fits.
_CUTS = ((1000, 1_000_000), (10, 1_000_000), (5, 1500), (3, 400), (1, 120), (0, 40))
_WARNINGS = 5  # Defeaters, and gaps.
_WORTH_SAYING = 0.95  # Nearly every repository has a file or two that is not parsed.
_SEVERITIES = ("critical", "high", "medium", "low")
_CONFIDENCE_PROSE = frozenset({"dataset", "formula", "inputs", "basis", "reason"})
_WHOLE = frozenset({"root", "commit", "results", "confidence", "axes"})


@dataclass(frozen=True)
class Form:
    """How one kind of reply is given."""

    render: Render
    keys: Collection[str] | None = None  # Of a row, in JSON. None is all of them.
    noun: str = "result"
    headline: Callable[[Row], str] | None = None
    has_pages: bool = True


def size(structured: Row) -> int:
    return len(json.dumps(structured, ensure_ascii=False, separators=(",", ":")))


def rows_size(reply: Row, form: Form) -> int:
    return size(_structured({"results": reply["results"]}, form))


def fit(reply: Row, form: Form, budget: int, offset: int = 0) -> tuple[str, Row]:
    """The text and the JSON. Whatever is cut is named in `more`."""
    room, rows = budget * CHARACTERS_PER_TOKEN, reply["results"][offset:]
    if "projects" in reply:  # Each one's command names its tests, and once is enough.
        projects = [each | {"ids": [] if each["command"] else each["ids"]} for each in reply["projects"]]
        reply = {key: value for key, value in reply.items() if key != "tests"} | {"projects": projects}
    for items, characters in _CUTS:

        def page(count: int, items: int = items, characters: int = characters) -> Row:
            return _page(reply, form, offset, rows[:count], items, characters)

        count = bisect_right(range(1, len(rows) + 1), room, key=lambda count: size(_structured(page(count), form)))
        # With lists uncut, a reply's own may have taken the room of its rows.
        if size(_structured(page(count), form)) <= room and count >= min(len(rows), 1 if items <= 10 else 5):
            break
    document = page(count)
    structured = _structured(document, form)
    if size(structured) > room:
        document = {key: [] if isinstance(value, list) else value for key, value in document.items()}
        structured = _structured({key: document[key] for key in _ENVELOPE if key in document}, form)
    return _text(document, form, room), structured


_ENVELOPE = ("summary", "more", "schema", "repo", "total", "truncated", "defeaters", "gaps", "next", "verdict", *_WHOLE)


def _page(reply: Row, form: Form, offset: int, rows: list[Row], items: int, characters: int) -> Row:
    cut: list[str] = []
    shown = [_cut(row, items, characters) for row in rows]
    if _projected(shown, form) != _projected(rows, form):
        cut.append("long values in rows")
    document = reply | {"results": shown, "truncated": reply["total"] > offset + len(rows)}
    for key, value in reply.items():
        if key in ("defeaters", "gaps"):
            masked = [each for each in value if each.get("kind") == "masked"]  # These are never cut.
            value = sorted((each for each in value if each not in masked), key=_by_severity)
            kept = [each for each in masked if _is_on_page(each["subject"], reply, rows)]
            document[key] = kept + _cut(value[:_WARNINGS], max(1, items), characters)
            value = kept + value
        elif key not in _WHOLE and key != "truncated":
            # Rows name their project by its place, so the list itself stays whole.
            document[key] = (
                [_cut(each, items, characters) for each in value]
                if key == "projects"
                else _cut(value, items, characters)
            )
        if key not in _WHOLE and key not in ("truncated", "next", "more") and document[key] != value:
            is_shorter = isinstance(value, list) and len(document[key]) < len(value)
            cut.append(f"{key} ({len(document[key])} of {len(value):,})" if is_shorter else key)
    more = [reply["more"]] if reply.get("more") else []
    if document["truncated"]:
        further = f"call again with offset={offset + len(rows)}" if form.has_pages and rows else "raise budget"
        more.append(f"For the other {form.noun}s, {further}.")
    if cut:
        more.append(f"Cut to fit: {', '.join(cut)}. A larger budget gives more.")
    return {"summary": _summary(document, form, offset)} | document | {"more": " ".join(more) or None}


def _is_on_page(subject: str, reply: Row, rows: list[Row]) -> bool:
    beside = (value for key, value in reply.items() if key not in ("results", "defeaters", "gaps", "next"))
    return subject == UNPLACED.subject or subject in str([rows, *beside])


def _by_severity(warning: Row) -> int:
    return _SEVERITIES.index(warning["severity"])


def _summary(document: Row, form: Form, offset: int) -> str:
    count, total = len(document["results"]), document["total"]
    if form.headline:
        return form.headline(document)
    where = (
        counted(document["repositories"], "repository", "repositories")
        if "repositories" in document
        else document["repo"]
    )
    if not total:
        return f"No {form.noun}s found in {where}."
    span = f"{offset + 1:,} to {offset + count:,} of " if offset and count else f"{count:,} of " * (count < total)
    return f"{span}{total:,} {form.noun}{'s' * (total != 1)} in {where}."


def _cut(value: Any, items: int, characters: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= characters else value[:characters] + "…"
    if isinstance(value, list):
        return [_cut(each, items, characters) for each in value[:items]]
    if isinstance(value, dict):
        return {key: _cut(each, items, characters) for key, each in value.items()}
    return value


def _projected(rows: list[Row], form: Form) -> list[Row]:
    return [{key: value for key, value in row.items() if form.keys is None or key in form.keys} for row in rows]


def _structured(document: Row, form: Form) -> Row:
    return document | {"results": _lean(_projected(document["results"], form))}


def _lean(value: Any) -> Any:
    """Without the words of each confidence, which repeat from row to row."""
    if isinstance(value, list):
        return [_lean(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: {name: part for name, part in each.items() if name not in _CONFIDENCE_PROSE}
        if key == "confidence" and isinstance(each, dict)
        else _lean(each)
        for key, each in value.items()
    }


def _text(document: Row, form: Form, room: int) -> str:
    closing = [
        *filter(None, [document["more"]]),
        *(f"Doubt: {line}" for line in doubt_lines(document)),
        *(f"Gap: {gap_line(each)}" for each in document["gaps"]),
        *(f"Next: {each}" for each in document["next"]),
    ]
    confidence = document["confidence"]
    if confidence.get("inputs") and confidence.get("value", confidence.get("low", 0)) < _WORTH_SAYING:
        closing.insert(0, f"Confidence: {confidence_cell(confidence)}")
    form.render(out := Printout(), document)
    start, end = printable(document["summary"]), "".join(f"\n{printable(line)}" for line in closing)
    body, note = "\n".join(out.lines).strip("\n"), "\n… Cut to fit. A larger budget gives more."
    if len(start) + len(body) + len(end) + 2 > room:
        body = body[: max(0, room - len(start) - len(end) - len(note) - 2)].rpartition("\n")[0] + note
    return "\n".join(filter(None, [start, body, end]))[:room]
