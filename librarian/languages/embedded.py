"""Extracts the code from notebooks, preserving line numbers. For templates, see `transcript.py`."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from librarian.languages.facts import Problem

_JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{}\n:]')
_MAGIC = re.compile(r"^([ \t]*)(?:[\w, ]+= *)?(?:%[A-Za-z]|![^=]|\?).*")
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")
# The keys that lead to a cell's code. An empty one stands for an array.
_CODE_IN_FORMAT_3 = ['"worksheets"', "", '"cells"', "", '"input"']
_CODE_IN_FORMAT_4 = ['"cells"', "", '"source"']


class Source(NamedTuple):
    text: str
    lines: tuple[int, ...] = ()  # The file's line for each line of `text`. Empty when they are the same.
    problems: tuple[Problem, ...] = ()

    def real(self, line: int) -> int:
        """The file's line for a line of `text`."""
        return self.lines[min(line, len(self.lines)) - 1] if self.lines else line


def notebook_cells(text: str) -> Source:
    try:
        notebook = json.loads(text)
        sheets = notebook["worksheets"] if (is_format_3 := "worksheets" in notebook) else [notebook]
        listed = [cell for sheet in sheets for cell in sheet["cells"]]
        is_code = [cell["cell_type"] == "code" for cell in listed]
        of_cells = next((cell["language"] for cell in listed if "language" in cell and is_format_3), "python")
        kernel = str(notebook.get("metadata", {}).get("kernelspec", {}).get("language", of_cells))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Source("", problems=(Problem(1, "not a notebook in format 3 or 4"),))
    if not kernel.lower().startswith("python"):
        return Source("", problems=(Problem(1, f"only Python notebooks are parsed, and this one is {kernel[:40]}"),))
    cells: dict[int, list[tuple[str, int]]] = {}
    for cell, piece, number in _source_strings(text, _CODE_IN_FORMAT_3 if is_format_3 else _CODE_IN_FORMAT_4):
        if cell < len(is_code) and is_code[cell]:
            cells.setdefault(cell, []).append((piece, number))
    rows = [row for pieces in cells.values() for row in _python_rows(pieces)]
    return Source("\n".join(_MAGIC.sub(r"\1pass", row) for row, _ in rows), tuple(number for _, number in rows))


def _python_rows(pieces: list[tuple[str, int]]) -> list[tuple[str, int]]:
    rows: list[tuple[str, int]] = []
    for piece, number in pieces:
        pending, started = rows.pop() if rows else ("", number)
        head, *rest = piece.split("\n")
        rows += [(pending + head, started if pending else number), *((row, number) for row in rest)]
    if not rows[0][0].startswith("%%"):
        return rows
    return rows[1:] if rows[0][0].startswith(_PYTHON_CELL_MAGICS) else []


def _source_strings(text: str, place: list[str]) -> Iterator[tuple[int, str, int]]:
    """Each string under `place`, with its cell's position and its line. The json module keeps no positions."""
    keys: list[str] = []
    cell, number = -1, 1
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            number += 1
        elif token in "[{":
            cell += keys == place[:-1]
            keys.append("")
        elif token in "]}":
            keys.pop()
        elif text[match.end() : match.end() + 20].lstrip().startswith(":") and token != ":":
            keys[-1] = token
        elif token != ":" and keys[: len(place)] == place:
            yield cell, json.loads(token), number
