"""Printing. All that reaches a terminal passes through `printable`, so repository text stays text."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from rich.cells import cell_len

from librarian.model.reply import Reply, Row, plain
from librarian.progress import say
from librarian.text import printable

_WIDEST_CELL = 70  # Only the last column is wrapped, as the others hold what gets copied: paths and ids.
_NARROWEST_LAST, _LAST_LINES = 20, 3
_WIDEST_PROSE, _SHORT_CELL = 120, 12
_captured = ContextVar[list[str] | None]("captured", default=None)


@contextmanager
def captured() -> Iterator[list[str]]:
    """Collects the lines that this thread writes."""
    lines: list[str] = []
    token = _captured.set(lines)
    try:
        yield lines
    finally:
        _captured.reset(token)


def terminal_width() -> int | None:
    """None when piped, where a row stays on one line, for grep."""
    return shutil.get_terminal_size().columns if _captured.get() is None and sys.stdout.isatty() else None


def write(line: str = "", bold: bool = False) -> None:
    text = printable(line.expandtabs(4)).rstrip()
    if (lines := _captured.get()) is not None:
        lines.append(text)
    else:
        print(f"\x1b[1m{text}\x1b[0m" if bold and sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text)


def table(rows: Sequence[Row], indent: str = "") -> None:
    """Where its columns do not fit the terminal, each row is a paragraph."""
    if not rows:
        return
    names = list(rows[0])
    is_number = [any(type(row[name]) in (int, float) for row in rows) for name in names]
    lines = [[printable(name) for name in names], *([printable(cell(row[name])) for name in names] for row in rows)]
    longest = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    widths, screen = [min(_WIDEST_CELL, each) for each in longest], terminal_width()
    start = len(indent) + sum(longest[:-1]) + 2 * len(names[:-1])
    if screen and len(names) > 1 and screen - start < min(longest[-1], _NARROWEST_LAST):
        _paragraphs(lines[0], lines[1:], indent, screen)
        return
    for number, line in enumerate(lines):
        rest: list[str] = []
        if screen and len(names) > 1 and cell_len(line[-1]) > screen - start:
            line[-1], *rest = _wrapped(line[-1], screen - start, _LAST_LINES) or [""]
        padding = [" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)]
        cells = (pad + text if right else text + pad for text, pad, right in zip(line, padding, is_number, strict=True))
        write(indent + "  ".join(cells), bold=number == 0)
        for more in rest:
            write(" " * start + more)


def _paragraphs(names: list[str], rows: list[list[str]], indent: str, screen: int) -> None:
    """Headed by the row's first cell, and by the second too where the first is only a figure or a kind."""
    heading = 2 if len(names) > 2 and max(cell_len(row[0]) for row in rows) < _SHORT_CELL else 1
    for row in rows:
        write(indent + "  ".join(row[:heading]), bold=True)
        fields = "; ".join(f"{name}: {text}" for name, text in zip(names[heading:], row[heading:], strict=True) if text)
        write_wrapped(fields, f"{indent}  ")


def write_wrapped(text: str, start: str) -> None:
    if (screen := terminal_width()) is None:
        write(start + text)
        return
    width = max(_NARROWEST_LAST, min(_WIDEST_PROSE, screen) - len(start))
    for number, line in enumerate(_wrapped(text, width)):
        write((" " * len(start) if number else start) + line)


def _wrapped(text: str, width: int, most_lines: int | None = None) -> list[str]:
    """Only between words, as a name or a path may be copied."""
    return textwrap.wrap(
        text, width, break_long_words=False, break_on_hyphens=False, max_lines=most_lines, placeholder=" …"
    )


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


def emit(
    reply: Reply, as_json: bool, render: Callable[[Row], None], empty: str | None = "Nothing found.", noun: str = ""
) -> None:
    """`render` prints the results. What every reply has is printed here."""
    document = reply.to_json()
    if as_json:
        print(json.dumps(document, indent=2 if sys.stdout.isatty() else None))
        return
    render(document)
    if not reply.results and empty:
        write(empty)
    elif reply.truncated:
        write(f"{len(reply.results):,} of {reply.total:,} {noun}")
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
