"""Printing statements: each with its place, and marked by its origin."""

from librarian.cli.output import place, write, write_wrapped
from librarian.model.reply import Row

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
