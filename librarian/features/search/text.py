"""Search results as text."""

import os
from pathlib import Path

from librarian.model.entity import ID_SEPARATOR
from librarian.model.reply import Row
from librarian.printout import Printout, place


def write_hits(out: Printout, reply: Row) -> None:
    def described(row: Row) -> Row:
        chance = {"chance": f"{row['confidence']['value']:.2f}"} if "confidence" in row else {}
        if "id" not in row:
            return {"role": row["role"]} | chance
        qualified = row["id"].removeprefix(row["path"]).removeprefix(ID_SEPARATOR)  # For a heading, only its anchor.
        return chance | {"kind": row["kind"], "name": row["name"] if row["kind"] == "heading" else qualified}

    def located(row: Row) -> Row:
        return ({"repo": row["repo"]} if "repo" in row else {}) | {"place": place(openable(row))}

    rows = reply["results"]
    lines = [{"score": f"{row['score']:.2f}", **located(row), **described(row)} for row in rows]
    if any(row.get("deprecated") for row in rows):
        lines = [
            line | {"note": "deprecated" * row.get("deprecated", 0)} for line, row in zip(lines, rows, strict=True)
        ]
    out.table(lines)
    if rows and "query_kind" in reply:
        out.write()
        out.write(f"Ranked as a {reply['query_kind']}. Each signal's share of the score:")
        for row in rows:
            out.write(place(openable(row)), bold=True)
            out.write("  " + ", ".join(f"{name} {share:.0%}" for name, share in row["signals"].items()))


def openable(row: Row) -> Row:
    """A row of `--all` with a path that leads to its file from the current folder."""
    if "root" not in row:
        return row
    file, here = Path(row["root"], row["path"]), Path(os.getcwd())
    return row | {"path": str(file.relative_to(here) if file.is_relative_to(here) else file)}
