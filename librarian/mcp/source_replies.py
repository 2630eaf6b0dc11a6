"""The two replies that hold source. Dropping rows would not do for them, so they are made to size."""

import json
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from librarian import api
from librarian.errors import BadInput
from librarian.features.context.budget import CHARACTERS_PER_TOKEN, SOURCE
from librarian.mcp import forms
from librarian.mcp.budget import rows_size
from librarian.model.reply import Row

_ENVELOPE_CHARACTERS = 1200  # What a reply takes beside its rows, with a doubt or two.
_ROW_CHARACTERS = 300
_ALL_LINES = 10_000_000
_FIRST_SHARE, _TRIES = 0.75, 3  # JSON adds about a third to context's text.
_OUTLINE_SHARE = _FACTS_SHARE = 0.5


class Lines(NamedTuple):
    first: int | None
    last: int | None


def context(repository: api.Repository, task: str, level: int | None, budget: int) -> api.Reply[Any]:
    room = budget * CHARACTERS_PER_TOKEN - _ENVELOPE_CHARACTERS
    tokens = int(room * _FIRST_SHARE / CHARACTERS_PER_TOKEN)
    for _ in range(_TRIES):
        reply = repository.context(task, budget=tokens, level=SOURCE if level is None else level)
        if (taken := rows_size(reply.to_json(), forms.CONTEXT)) <= room:
            break
        tokens = max(1, int(0.97 * tokens * room / taken))
    return reply


def source(
    repository: api.Repository, target: str, within: str | None, lines: Lines, facts: bool, budget: int
) -> api.Reply[Any]:
    reply: api.Reply[Any] = repository.show(target, path=within, limit=_ALL_LINES, facts=facts)
    shown: list[Row] = reply.to_json()["results"]
    wanted = [
        row
        for row in shown
        if (lines.first or 0) <= row["end_line"] and (lines.last or _ALL_LINES) >= row["start_line"]
    ]
    if not wanted or (lines.first or 0) > (lines.last or _ALL_LINES):
        spans = ", ".join(f"{row['id']} is lines {row['start_line']} to {row['end_line']}" for row in shown)
        raise BadInput(f"Those lines are not in it: {spans}")
    room = (budget * CHARACTERS_PER_TOKEN - _ENVELOPE_CHARACTERS) / len(wanted) - _ROW_CHARACTERS
    rows = [_excerpt(row, lines, facts, room * (_FACTS_SHARE if facts else 1)) for row in wanted]
    more = " ".join(
        f"{row['id']} goes on to line {row['end_line']}: call again with start_line={row['last_line'] + 1}."
        for row in rows
        if row["last_line"] < min(row["end_line"], lines.last or _ALL_LINES)
    )
    return replace(reply, results=rows, total=reply.total - len(shown) + len(rows), extra={"more": more})


def _excerpt(row: Row, lines: Lines, facts: bool, room: float) -> Row:
    first = max(row["start_line"], lines.first or 0)
    text = row["source"].split("\n")[first - row["start_line"] : (lines.last or _ALL_LINES) - row["start_line"] + 1]
    # A line costs its number in the text, and its escapes in JSON.
    costs = list(accumulate(max(len(line) + 7, len(json.dumps(line, ensure_ascii=False))) for line in text))
    outline = []
    if costs and costs[-1] > room and lines == (None, None):
        outline = [f"{each['line']} {each['kind']} {each['name']}" for each in row["members"]]
        sizes = list(accumulate(len(each) + 3 for each in outline))
        kept = sum(size <= room * _OUTLINE_SHARE for size in sizes)
        outline = outline[:kept] + [f"and {len(outline) - kept:,} more"] * (kept < len(outline))
        room -= sizes[kept - 1] if kept else 0
    count = max(1, sum(cost <= room for cost in costs))
    return row | {
        "start_line": first,
        "last_line": first + count - 1,
        "source": "\n".join(text[:count]),
        "outline": outline,
        "domains": {name: held for name, held in row["domains"].items() if facts or held},
    }
