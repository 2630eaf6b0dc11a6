"""A map's first rows as a table, for its page in Dagster's UI. Its cells are plain text, never markup."""

import dagster as dg

from librarian.model.reply import Row, plain
from librarian.text import printable

_CELL_CHARACTERS = 120
_ITEMS = 3


def preview(rows: list[Row]) -> dg.MetadataValue:
    if not rows:
        return dg.MetadataValue.text("No rows.")
    records = [dg.TableRecord({name: _cell(value) for name, value in plain(row).items()}) for row in rows]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in rows[0]]))


def _cell(value: object) -> str:
    if isinstance(value, list):
        shown = [*map(_cell, value[:_ITEMS]), *[f"and {len(value) - _ITEMS:,} more"] * (len(value) > _ITEMS)]
        return ", ".join(shown)
    if isinstance(value, dict):  # Its first field names it. All of them would not fit.
        share = f" ({value['share']:.0%})" if value.get("share") is not None else ""
        return _cell(next(iter(value.values()), None)) + share
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return str(round(value, 3))
    return "" if value is None else _shortened(printable(" ".join(str(value).split())))


def _shortened(text: str) -> str:
    """A path or an id keeps its end, which names the file. Prose keeps its start."""
    if len(text) <= _CELL_CHARACTERS:
        return text
    is_path = "/" in text.partition(" ")[0]
    return f"…{text[1 - _CELL_CHARACTERS :]}" if is_path else f"{text[: _CELL_CHARACTERS - 1]}…"
