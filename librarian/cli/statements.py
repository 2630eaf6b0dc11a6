"""Printing statements: each with its place, and marked by its origin."""

import shutil
import sys
import textwrap

from librarian.cli.output import place, write
from librarian.model.reply import Row

_WIDEST = 120
_MARKS = {"quoted": "> ", "noted": "noted: ", "llm": "llm: "}


def write_statement(row: Row, indent: str) -> None:
    places = ", ".join(dict.fromkeys(map(place, row["evidence"])))
    text = ": ".join(filter(None, [row.get("name"), " ".join(row["text"].split("\n"))]))
    write_wrapped(f"{_MARKS.get(row['origin'], '')}{text}" + f"  [{places}]" * bool(places), f"{indent}- ")
    for defeater in row["defeaters"]:
        write_wrapped(f"doubt: {defeater['description']}", f"{indent}  ")


def write_code(row: Row, indent: str) -> None:
    write(f"{indent}[{place(row['evidence'][0])}]")
    for line in row["text"].split("\n"):
        write(f"{indent}| {line}")


def write_wrapped(text: str, start: str) -> None:
    """Piped, it stays on one line, for grep."""
    if not sys.stdout.isatty():
        write(start + text)
        return
    width = max(len(start) + 20, min(_WIDEST, shutil.get_terminal_size().columns))
    lines = textwrap.wrap(text, width - len(start), break_long_words=False, break_on_hyphens=False)
    for number, line in enumerate(lines):
        write((" " * len(start) if number else start) + line)
