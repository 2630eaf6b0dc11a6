"""Printing. All that reaches a terminal passes through `printable`, so repository text stays text."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from typing import Any

from rich.cells import cell_len, set_cell_size

from librarian.model.reply import Reply, Row, plain
from librarian.progress import say
from librarian.text import printable

_WIDEST_CELL = 70  # Only the last column is cut to fit, as the others hold what gets copied: paths and ids.
_NARROWEST_LAST = 20


def write(line: str = "", bold: bool = False) -> None:
    text = printable(line.expandtabs(4)).rstrip()
    is_styled = bold and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(f"\x1b[1m{text}\x1b[0m" if is_styled else text)


def table(rows: Sequence[Row], indent: str = "") -> None:
    if not rows:
        return
    names = list(rows[0])
    is_number = [any(type(row[name]) in (int, float) for row in rows) for name in names]
    lines = [[printable(name) for name in names], *([printable(cell(row[name])) for name in names] for row in rows)]
    widths = [min(_WIDEST_CELL, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    room = max(_NARROWEST_LAST, shutil.get_terminal_size().columns - len(indent) - sum(widths[:-1]) - 2 * len(widths))
    for number, line in enumerate(lines):
        if sys.stdout.isatty() and len(line) > 1 and cell_len(line[-1]) > room:
            line[-1] = set_cell_size(line[-1], room - 1) + "…"
        padding = [" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)]
        cells = (pad + text if right else text + pad for text, pad, right in zip(line, padding, is_number, strict=True))
        write(indent + "  ".join(cells), bold=number == 0)


def cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float):  # Six digits, unless that would round the whole part.
        return f"{value:.6g}" if abs(value) < 100_000 else f"{value:.15g}"
    return "" if value is None else str(value)


def place(row: Row) -> str:
    """As editors open it, or as git abbreviates it."""
    if row.get("kind") == "commit":
        return str(row["ref"])[:10]
    return f"{row['path']}:{row['line']}" if row.get("line") else str(row.get("path") or row.get("ref"))


def confidence_cell(confidence: Row) -> str:
    if "value" in confidence:
        return f"{confidence['value']:.2f} {confidence['kind']}"
    return f"{confidence['low']:.2f} to {confidence['high']:.2f}" if "low" in confidence else "unmeasured"


def emit(reply: Reply, as_json: bool, render: Callable[[Row], None], empty: str | None = "Nothing found.") -> None:
    """`render` prints the results. What every reply has is printed here."""
    document = reply.to_json()
    if as_json:
        print(json.dumps(document, indent=2 if sys.stdout.isatty() else None))
        return
    render(document)
    if not reply.results and empty:
        write(empty)
    elif reply.truncated:
        write(f"{len(reply.results):,} of {reply.total:,}")
    if reply.confidence.kind == "derived" and round(reply.confidence.value or 0, 2) < 1:
        inputs = ", ".join(f"{name} {value:.2f}" for name, value in (reply.confidence.inputs or {}).items())
        write(f"Confidence: {confidence_cell(plain(reply.confidence, sparse=True))} from {inputs}")
    sys.stdout.flush()
    warn(reply)
    for number, command in enumerate(reply.next):
        write(f"{'Next:' if number == 0 else '':<6}{command}")


def warn(reply: Reply) -> None:
    for defeater in reply.defeaters:
        say(f"doubt: {defeater.subject}: {defeater.description}")
    for gap in reply.gaps:
        subjects = f" ({', '.join(gap.subjects[:3])}{', …' * (len(gap.subjects) > 3)})" if gap.subjects else ""
        say(f"gap: {gap.missing}{subjects} -> {gap.action}")
